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
	ladder, err := w.findLadder(ctx, sc)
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
	old, isEntered, err := w.tx.Entry(ladder.Row, *w.player)
	if err != nil {
		return Result{}, err
	}
	value, changes := sc.value, true
	if isEntered {
		if value, changes, err = sc.applyTo(old); err != nil {
			return Result{}, err
		}
	} else if err := w.enter(sc, &ladder); err != nil {
		return Result{}, err
	}
	if needsReceipt {
		if err := w.tx.AddReceipt(*w.player, ladder.BoardRow, Receipt{sc.ID, ladder.Row}); err != nil {
			return Result{}, err
		}
	}
	if !changes {
		return sc.result(Kept, ladder, old.Score), nil
	}
	entry := Entry{Ladder: ladder.Row, Player: *w.player, Score: value, Seq: old.Seq, AchievedAt: sc.achievedAt, Meta: sc.Meta}
	if !isEntered || value != old.Score {
		entry.Seq = w.tx.NextSeq()
	}
	if sc.family.Keep == game.Sum {
		entry.AchievedAt = max(entry.AchievedAt, old.AchievedAt)
	}
	return sc.result(Stored, ladder, value), w.putEntry(w.tx, entry)
}

// applyTo returns an entry's score after this one, and whether the entry changes at all.
func (sc score) applyTo(old Entry) (value int64, changes bool, err error) {
	switch sc.family.Keep {
	case game.Sum:
		total, limit := old.Score+sc.value, number.Limit(sc.family.Decimals)
		if total > limit || total < -limit {
			return 0, false, fault.New(fault.ScoreOutOfRange, "this score would take the player's total past ±%s, the most that is kept exactly", sc.family.FormatScore(limit))
		}
		return total, true, nil
	case game.Latest:
		// With no id, only its content can show that a score is a resend.
		isResend := sc.ID == "" && sc.value == old.Score && bytes.Equal(sc.Meta, old.Meta) && (!sc.dated || sc.achievedAt == old.AchievedAt)
		return sc.value, sc.achievedAt >= old.AchievedAt && !isResend, nil
	default:
		return sc.value, sc.family.Better(sc.value, old.Score), nil
	}
}

func (sc score) result(status Status, ladder Ladder, value int64) Result {
	r := Result{Status: status, Board: sc.Board, Period: ladder.Period, Family: sc.family, ladder: ladder.Row}
	r.Score = value
	return r
}

// findLadder returns the score's ladder, with 0 for the rows that are not stored yet.
func (w scoreWriter) findLadder(ctx context.Context, sc score) (Ladder, error) {
	ladder, found, err := w.ladder(ctx, ladderName{w.game.Row, sc.Board, sc.period.ID})
	if found || err != nil {
		return ladder, err
	}
	// This transaction may have added it.
	if ladder, found, err = w.tx.Ladder(w.game.Row, sc.Board, sc.period.ID); found || err != nil {
		return ladder, err
	}
	boardRow, err := w.tx.BoardRow(w.game.Row, sc.Board)
	return Ladder{BoardRow: boardRow, Family: sc.family.Name, Board: sc.Board, Period: sc.period.ID}, err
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
		ladder.Row, err = w.tx.AddLadder(ladder.BoardRow, ladder.Period)
	}
	return err
}
