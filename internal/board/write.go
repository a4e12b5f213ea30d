package board

import (
	"bytes"
	"context"

	"github.com/savestone/savestone/internal/fault"
	"github.com/savestone/savestone/internal/game"
	"github.com/savestone/savestone/internal/number"
)

// scoreWriter writes one player's scores in a transaction. It refuses a score
// before it writes any of it, so the others in the batch stand.
type scoreWriter struct {
	*Service
	tx   Tx
	game *game.Game
	// player is 0 until ensurePlayer has made one.
	player       *int64
	ensurePlayer func() error
}

func (w scoreWriter) submit(ctx context.Context, submission Submission) (Result, error) {
	sc, err := check(w.game, submission, w.now())
	if err != nil {
		return Result{}, err
	}
	ladder, err := w.findLadder(ctx, sc, false)
	if err != nil {
		return Result{}, err
	}
	needsReceipt := sc.ID != "" && sc.family.Keep != game.Best
	if needsReceipt {
		if earlier, counted, err := w.alreadyCounted(sc, ladder.BoardRow); counted || err != nil {
			return earlier, err
		}
	}
	if err := sc.family.CheckOpen(sc.period, sc.now); err != nil {
		return Result{}, err
	}
	result, err := w.place(ctx, sc, &ladder)
	if err == nil && needsReceipt {
		err = w.tx.AddReceipt(*w.player, Receipt{sc.ID, ladder.BoardRow, ladder.Row, sc.value})
	}
	if err == nil && sc.claimed != sc.value {
		result.Drift = sc.claimed - sc.value
		err = w.tx.PutDrift(*w.player, ladder.BoardRow, Drift{Claimed: sc.claimed, Scored: sc.value, At: sc.achievedAt})
	}
	return result, err
}

// place applies a score to the player's entry, or holds it for review.
func (w scoreWriter) place(ctx context.Context, sc score, ladder *Ladder) (Result, error) {
	old, entry, changes, err := w.entryAfter(sc, *ladder)
	if err != nil || !changes {
		return sc.result(Kept, *ladder, old.Score), err
	}
	if err := checkBans(w.tx, sc.family, *w.player, ladder.Row, entry); err != nil {
		return Result{}, err
	}
	if err := w.enter(sc, ladder); err != nil {
		return Result{}, err
	}
	if sc.Trusted || !sc.family.Holds(sc.Board, sc.value) {
		if err := w.dropHeldUpTo(ctx, sc); err != nil {
			return Result{}, err
		}
		return sc.result(Stored, *ladder, entry.Score), w.put(*ladder, old, entry)
	}
	held, err := w.findLadder(ctx, sc, true)
	if err != nil {
		return Result{}, err
	}
	if old, entry, changes, err = w.entryAfter(sc, held); err != nil || !changes {
		return sc.result(Held, *ladder, old.Score), err
	}
	if err := w.enter(sc, &held); err != nil {
		return Result{}, err
	}
	return sc.result(Held, *ladder, entry.Score), w.put(held, old, entry)
}

// entryAfter returns the player's entry on a ladder as it is, and as the score would leave it.
func (w scoreWriter) entryAfter(sc score, ladder Ladder) (old, next Entry, changes bool, err error) {
	next = Entry{Score: sc.value, AchievedAt: sc.achievedAt, Meta: sc.Meta}
	// No one run stands behind a sum.
	if sc.Run != nil && sc.family.Keep != game.Sum {
		next.Run = sc.Run.JSON
	}
	old, isEntered, err := w.tx.Entry(ladder.Row, *w.player)
	if !isEntered || err != nil {
		return old, next, true, err
	}
	switch sc.family.Keep {
	case game.Sum:
		next.Score, next.AchievedAt = old.Score+sc.value, max(old.AchievedAt, sc.achievedAt)
		if limit := number.Limit(sc.family.Decimals); next.Score > limit || next.Score < -limit {
			err = fault.New(fault.ScoreOutOfRange, "this score would take the player's total past ±%s, the most that is kept exactly", sc.family.FormatScore(limit))
		}
		return old, next, true, err
	case game.Latest:
		// With no id, only its content can show that a score is a resend.
		isResend := sc.ID == "" && sc.value == old.Score && bytes.Equal(sc.Meta, old.Meta) && (!sc.dated || sc.achievedAt == old.AchievedAt)
		return old, next, sc.achievedAt >= old.AchievedAt && !isResend, nil
	default:
		return old, next, sc.family.Better(sc.value, old.Score), nil
	}
}

func (w scoreWriter) put(ladder Ladder, old, next Entry) error {
	next.Ladder, next.Player, next.Seq, next.HasRun = ladder.Row, *w.player, old.Seq, old.HasRun
	if old.Seq == 0 || next.Score != old.Score {
		next.Seq = w.tx.NextSeq()
	}
	return w.putEntry(w.tx, next)
}

func (sc score) result(status Status, ladder Ladder, value int64) Result {
	r := Result{Status: status, Board: sc.Board, Period: ladder.Period, Family: sc.family, ladder: ladder.Row}
	r.Score = value
	return r
}

// findLadder returns the score's ladder, with 0 for the rows that are not stored yet.
func (w scoreWriter) findLadder(ctx context.Context, sc score, held bool) (Ladder, error) {
	ladder, found, err := w.ladder(ctx, ladderName{w.game.Row, sc.Board, sc.period.ID, held})
	if found || err != nil {
		return ladder, err
	}
	// This transaction may have added it.
	if ladder, found, err = w.tx.Ladder(w.game.Row, sc.Board, sc.period.ID, held); found || err != nil {
		return ladder, err
	}
	boardRow, err := w.tx.BoardRow(w.game.Row, sc.Board)
	return Ladder{BoardRow: boardRow, Family: sc.family.Name, Board: sc.Board, Period: sc.period.ID, Held: held}, err
}

func (w scoreWriter) alreadyCounted(sc score, boardRow int64) (result Result, counted bool, err error) {
	row, err := w.tx.CountedIn(*w.player, boardRow, sc.ID)
	if row == 0 || err != nil {
		return Result{}, false, err
	}
	ladders, err := w.tx.Ladders([]int64{row})
	if err != nil {
		return Result{}, false, err
	}
	entry, _, err := w.tx.Entry(row, *w.player)
	return sc.result(Kept, ladders[row], entry.Score), true, err
}

// enter stores whichever of the player, the board and the ladder is new.
func (w scoreWriter) enter(sc score, ladder *Ladder) (err error) {
	if ladder.BoardRow == 0 && sc.family.IsOpen() {
		boards, err := w.tx.CountBoards(w.game.Row, ladder.Family)
		if err != nil {
			return err
		}
		if boards >= sc.family.MaxBoards {
			return fault.New(fault.BoardLimit, "%q has %d boards, which is its limit; raise max_boards in the game file", ladder.Family, boards)
		}
	}
	if err := w.ensurePlayer(); err != nil {
		return err
	}
	if ladder.BoardRow == 0 {
		if ladder.BoardRow, err = w.tx.AddBoard(w.game.Row, ladder.Family, ladder.Board); err != nil {
			return err
		}
	}
	if ladder.Row == 0 {
		ladder.Row, err = w.tx.AddLadder(*ladder)
	}
	return err
}
