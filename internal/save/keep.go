package save

import (
	"cmp"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/savestone/savestone/internal/fault"
)

const (
	day              = 24 * time.Hour
	conflictsKeptFor = 30 * day
	dailiesKeptFor   = 14 * day
	latestKept       = 10
	// Tombstones and tiny saves weigh nothing against a quota of bytes.
	maxRevisions     = 4096
	maxConflictSides = 1000
)

// Usage is what a player's saves take up. Each revision counts at its uploaded size.
type Usage struct{ Bytes, Revisions, LiveBytes, LiveSlots int64 }

// worth says why a revision is in history. A quota evicts the lowest first.
type worth int

const (
	worthless worth = iota
	foldedHistory
	oneOfTheLatest
	firstOfItsDay
	// formerWinner beat an upload whose writer has since lost again, to a later revision.
	formerWinner
	conflictSide
)

// appraise returns the worth of each revision in a slot's history.
func appraise(history []Revision, now time.Time) []worth {
	contested := map[int64]bool{}
	for _, r := range history {
		contested[r.LostTo] = true
	}
	worths := make([]worth, len(history))
	// Only ordinary revisions take the places below, so those that a recovery folds in push nothing out.
	var ordinary []int
	for i, r := range history {
		switch wasCurrent, isProtected := r.ReplacedAt != 0, r.KeepUntil > now.UnixMilli(); {
		case isProtected && (!wasCurrent || contested[r.Row]):
			worths[i] = conflictSide
		case isProtected && r.Folded:
			worths[i] = foldedHistory
		case isProtected:
			worths[i] = formerWinner
		case wasCurrent && !r.Folded:
			ordinary = append(ordinary, i)
		}
	}
	slices.SortFunc(ordinary, func(a, b int) int {
		return cmp.Or(cmp.Compare(history[a].ReplacedAt, history[b].ReplacedAt), cmp.Compare(history[a].Row, history[b].Row))
	})
	previousDay := int64(-1)
	for n, i := range ordinary {
		replacedOn := history[i].ReplacedAt / day.Milliseconds()
		// The first revision replaced on a day is the one that the day began with,
		// however old it is, so no burst of saves can push it out.
		if replacedOn != previousDay && history[i].ReplacedAt > now.Add(-dailiesKeptFor).UnixMilli() {
			worths[i] = firstOfItsDay
		} else if n >= len(ordinary)-latestKept {
			worths[i] = oneOfTheLatest
		}
		previousDay = replacedOn
	}
	return worths
}

func expired(history []Revision, now time.Time) []Revision {
	var gone []Revision
	for i, worth := range appraise(history, now) {
		if worth == worthless {
			gone = append(gone, history[i])
		}
	}
	return gone
}

// withinQuota makes a change and evicts history to pay for it. It fails only
// where the current revisions alone have grown past a limit.
func (w slotWriter) withinQuota(change func() error) error {
	before, err := w.tx.SaveUsage(w.player)
	if err != nil {
		return err
	}
	if err := change(); err != nil {
		return err
	}
	after, err := w.tx.SaveUsage(w.player)
	switch {
	case err != nil:
		return err
	case after.LiveSlots > max(before.LiveSlots, w.limits.MaxSlots):
		return fault.New(fault.QuotaExceeded, "a player has at most %d slots; delete one, or raise max_slots in the game file", w.limits.MaxSlots)
	case after.LiveBytes > max(before.LiveBytes, w.limits.QuotaBytes):
		return fault.New(fault.QuotaExceeded, "this player's saves would pass %s; delete a slot, or raise quota_bytes in the game file", humanize.IBytes(uint64(w.limits.QuotaBytes)))
	case after.Bytes <= w.limits.QuotaBytes && after.Revisions <= maxRevisions:
		return nil
	}
	history, worths, err := w.appraiseAll()
	if err != nil {
		return err
	}
	// Conflicts have an allowance of their own, so that they never stop a player from saving.
	evictable := slices.DeleteFunc(history, func(r Revision) bool { return worths[r.Row] == conflictSide })
	bytes := after.LiveBytes + sizeOf(evictable)
	for _, revision := range evictable {
		if bytes <= w.limits.QuotaBytes && after.Revisions <= maxRevisions {
			break
		}
		if err := w.tx.DeleteRevision(w.player, revision); err != nil {
			return err
		}
		bytes, after.Revisions = bytes-revision.Size, after.Revisions-1
	}
	if after.Revisions > max(before.Revisions, maxRevisions) {
		return fault.New(fault.QuotaExceeded, "this player has %d slots, deleted ones included; use a slot's name again", maxRevisions)
	}
	return nil
}

// checkConflictAllowance follows the keeping of a conflict against the current revision.
func (w slotWriter) checkConflictAllowance(current Revision) error {
	history, worths, err := w.appraiseAll()
	sides := slices.DeleteFunc(history, func(r Revision) bool { return worths[r.Row] != conflictSide })
	if err == nil && (current.Size+sizeOf(sides) > w.limits.QuotaBytes || len(sides) >= maxConflictSides) {
		return fault.New(fault.QuotaExceeded, "this save conflicts with the current one, and the player has no room for more conflicts; take the current one, or join its version into yours, raise your counter and upload again")
	}
	return err
}

// appraiseAll returns the history of every slot, the least worth first and then the oldest.
func (w slotWriter) appraiseAll() (history []Revision, byRow map[int64]worth, err error) {
	slots, err := SlotsOf(w.tx, w.player)
	byRow = map[int64]worth{}
	for _, slot := range slots {
		history = append(history, slot.History...)
		for i, worth := range appraise(slot.History, w.now) {
			byRow[slot.History[i].Row] = worth
		}
	}
	slices.SortFunc(history, func(a, b Revision) int {
		return cmp.Or(cmp.Compare(byRow[a.Row], byRow[b.Row]), cmp.Compare(a.Row, b.Row))
	})
	return history, byRow, err
}

func sizeOf(revisions []Revision) (bytes int64) {
	for _, revision := range revisions {
		bytes += revision.Size
	}
	return bytes
}
