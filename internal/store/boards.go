package store

import (
	"github.com/savestone/savestone/internal/board"
	"github.com/savestone/savestone/internal/player"
	"github.com/savestone/savestone/internal/rank"
)

const selectLadders = `SELECT l.id, b.id, b.family, b.name, l.period, l.held FROM ladders l JOIN boards b ON b.id = l.board_id `

func ladderFields(l *board.Ladder) []any {
	return []any{&l.Row, &l.BoardRow, &l.Family, &l.Board, &l.Period, &l.Held}
}

func (q queries) Ladder(game int64, name, period string, held bool) (ladder board.Ladder, found bool, err error) {
	found, err = q.query(selectLadders+`WHERE b.game_id = ? AND b.name = ? AND l.period = ? AND l.held = ?`, game, name, period, held).into(ladderFields(&ladder)...)
	return ladder, found, err
}

func (q queries) Ladders(rows []int64) (map[int64]board.Ladder, error) {
	ladders := make(map[int64]board.Ladder, len(rows))
	var ladder board.Ladder
	err := q.query(selectLadders+`WHERE l.id IN `+inList, list(rows)).
		each(func() error { ladders[ladder.Row] = ladder; return nil }, ladderFields(&ladder)...)
	return ladders, err
}

func (q queries) LaddersOfGame(game int64) ([]board.Ladder, error) {
	return collect(q.query(selectLadders+`WHERE b.game_id = ? ORDER BY b.name, l.id`, game), ladderFields)
}

func (q queries) LaddersOfKey(game int64, key player.KeyHash) (owner int64, ladders []int64, err error) {
	ladders, err = collect(q.query(`SELECT player_id, ladder_id FROM devices JOIN entries USING (player_id)
		WHERE game_id = ? AND key_hash = ? ORDER BY ladder_id`, game, key[:]), func(ladder *int64) []any { return []any{&owner, ladder} })
	return owner, ladders, err
}

const (
	entryColumns  = `ladder_id, player_id, score, seq, achieved_at, has_run, meta`
	selectEntries = `SELECT ` + entryColumns + ` FROM entries `
)

func entryFields(e *board.Entry) []any {
	return []any{&e.Ladder, &e.Player, &e.Score, &e.Seq, &e.AchievedAt, &e.HasRun, &e.Meta}
}

func (q queries) Entry(ladder, player int64) (entry board.Entry, found bool, err error) {
	found, err = q.query(selectEntries+`WHERE ladder_id = ? AND player_id = ?`, ladder, player).into(entryFields(&entry)...)
	return entry, found, err
}

func (q queries) Entries(ladder int64, players []int64) ([]board.Entry, error) {
	return collect(q.query(selectEntries+`WHERE ladder_id = ? AND player_id IN `+inList, ladder, list(players)), entryFields)
}

func (q queries) EntriesOn(ladder int64) ([]board.Entry, error) {
	return collect(q.query(selectEntries+`WHERE ladder_id = ? ORDER BY seq`, ladder), entryFields)
}

func (q queries) EntriesOf(player int64) ([]board.Entry, error) {
	return collect(q.query(selectEntries+`WHERE player_id = ? ORDER BY ladder_id`, player), entryFields)
}

func (q queries) ReceiptsOf(player int64) ([]board.Receipt, error) {
	return collect(q.query(`SELECT score_id, board_id, ladder_id, score FROM receipts WHERE player_id = ? ORDER BY board_id, score_id`, player),
		func(r *board.Receipt) []any { return []any{&r.ID, &r.BoardRow, &r.Ladder, &r.Score} })
}

// ScanLadder is the rank index's source of rows.
func (db *DB) ScanLadder(ladder int64, add func(rank.Row)) error {
	rows, err := db.scanners.Query(`SELECT player_id, score, seq, achieved_at, has_run, meta IS NOT NULL FROM entries WHERE ladder_id = ?`, ladder)
	var e board.Entry
	var hasMeta bool
	return result{rows, err}.each(func() error {
		add(board.IndexRow(e, hasMeta))
		return nil
	}, &e.Player, &e.Score, &e.Seq, &e.AchievedAt, &e.HasRun, &hasMeta)
}

func (t *tx) BoardRow(game int64, name string) (int64, error) {
	return scalar[int64](t.query(`SELECT id FROM boards WHERE game_id = ? AND name = ?`, game, name))
}

func (t *tx) CountBoards(game int64, family string) (int64, error) {
	return scalar[int64](t.query(`SELECT count(*) FROM boards WHERE game_id = ? AND family = ?`, game, family))
}

func (t *tx) AddBoard(game int64, family, name string) (int64, error) {
	return t.insert(`INSERT INTO boards (game_id, family, name) VALUES (?, ?, ?) RETURNING id`, game, family, name)
}

func (t *tx) AddLadder(l board.Ladder) (int64, error) {
	return t.insert(`INSERT INTO ladders (board_id, period, held) VALUES (?, ?, ?) RETURNING id`, l.BoardRow, l.Period, l.Held)
}

func (t *tx) PutEntry(e board.Entry) error {
	if err := t.putRun(e); err != nil {
		return err
	}
	return t.exec(`INSERT INTO entries (`+entryColumns+`) VALUES (?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (ladder_id, player_id) DO UPDATE
		SET score = excluded.score, seq = excluded.seq, achieved_at = excluded.achieved_at, has_run = excluded.has_run, meta = excluded.meta`,
		e.Ladder, e.Player, e.Score, e.Seq, e.AchievedAt, e.Run != nil, nullIfZero(string(e.Meta)))
}

func (t *tx) DeleteEntry(e board.Entry) error {
	if err := t.deleteRun(e); err != nil {
		return err
	}
	return t.exec(`DELETE FROM entries WHERE ladder_id = ? AND player_id = ?`, e.Ladder, e.Player)
}

func (t *tx) CountedIn(player, boardRow int64, id string) (int64, error) {
	return scalar[int64](t.query(`SELECT ladder_id FROM receipts WHERE player_id = ? AND board_id = ? AND score_id = ?`, player, boardRow, id))
}

func (t *tx) AddReceipt(player int64, r board.Receipt) error {
	return t.exec(`INSERT INTO receipts (player_id, board_id, score_id, ladder_id, score) VALUES (?, ?, ?, ?, ?)`, player, r.BoardRow, r.ID, r.Ladder, r.Score)
}

func (t *tx) CopyScoreRecords(from, into int64) error {
	if err := t.exec(`INSERT INTO receipts (player_id, board_id, score_id, ladder_id, score)
		SELECT ?, board_id, score_id, ladder_id, score FROM receipts WHERE player_id = ? ON CONFLICT DO NOTHING`, into, from); err != nil {
		return err
	}
	return t.exec(`INSERT INTO banned_scores (player_id, ladder_id, score, rescored_at, run_hash)
		SELECT ?, ladder_id, score, rescored_at, run_hash FROM banned_scores WHERE player_id = ? ON CONFLICT DO NOTHING`, into, from)
}
