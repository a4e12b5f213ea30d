package store

import "github.com/savestone/savestone/internal/board"

func (q queries) EntryWithRun(ladder, player int64) (entry board.Entry, err error) {
	_, err = q.query(`SELECT `+entryColumns+`, run FROM entries LEFT JOIN runs USING (ladder_id, player_id) WHERE ladder_id = ? AND player_id = ?`, ladder, player).
		into(append(entryFields(&entry), &entry.Run)...)
	return entry, err
}

func (t *tx) putRun(e board.Entry) error {
	switch {
	case e.Run != nil:
		return t.exec(`INSERT INTO runs (ladder_id, player_id, run) VALUES (?, ?, ?)
			ON CONFLICT (ladder_id, player_id) DO UPDATE SET run = excluded.run`, e.Ladder, e.Player, string(e.Run))
	case e.HasRun:
		return t.deleteRun(e)
	default:
		return nil
	}
}

func (t *tx) deleteRun(e board.Entry) error {
	return t.exec(`DELETE FROM runs WHERE ladder_id = ? AND player_id = ?`, e.Ladder, e.Player)
}

func driftFields(d *board.Drift) []any {
	return []any{&d.Family, &d.Board, &d.Claimed, &d.Scored, &d.At}
}

func (q queries) DriftByBoard(game int64) ([]board.DriftSummary, error) {
	return collect(q.query(`SELECT family, name, claimed, scored, at, players FROM (
			SELECT b.family, b.name, d.*, count(*) OVER (PARTITION BY b.id) AS players,
				row_number() OVER (PARTITION BY b.id ORDER BY d.at DESC) AS recency
			FROM drift d JOIN boards b ON b.id = d.board_id WHERE b.game_id = ?
		) AS ranked WHERE recency = 1 ORDER BY name`, game),
		func(d *board.DriftSummary) []any { return append(driftFields(&d.Drift), &d.Players) })
}

func (q queries) DriftOf(player int64) ([]board.Drift, error) {
	return collect(q.query(`SELECT b.family, b.name, claimed, scored, at FROM drift d JOIN boards b ON b.id = d.board_id WHERE player_id = ? ORDER BY b.name`, player), driftFields)
}

func (t *tx) PutDrift(player, boardRow int64, d board.Drift) error {
	return t.exec(`INSERT INTO drift (player_id, board_id, claimed, scored, at) VALUES (?, ?, ?, ?, ?)
		ON CONFLICT (player_id, board_id) DO UPDATE SET claimed = excluded.claimed, scored = excluded.scored, at = excluded.at
		WHERE excluded.at >= drift.at`,
		player, boardRow, d.Claimed, d.Scored, d.At)
}

func (t *tx) Bans(player, ladder int64) ([]board.Ban, error) {
	return collect(t.query(`SELECT ladder_id, score, rescored_at, run_hash FROM banned_scores WHERE player_id = ? AND ladder_id = ?`, player, ladder),
		func(b *board.Ban) []any { return []any{&b.Ladder, &b.Score, &b.RescoredAt, &b.RunHash} })
}

func (t *tx) AddBan(player int64, ban board.Ban) error {
	return t.exec(`INSERT INTO banned_scores (player_id, ladder_id, score, rescored_at, run_hash) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING`,
		player, ban.Ladder, ban.Score, ban.RescoredAt, ban.RunHash)
}
