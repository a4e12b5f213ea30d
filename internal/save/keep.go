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
	maxRevisions = 4096
)

// Usage is what a player's saves take up. Bytes counts each revision at its uploaded size.
type Usage struct{ Bytes, Revisions, LiveSlots int64 }

// worth says why a revision is in history. A quota evicts the lowest first.
type worth int

const (
	worthless worth = iota
	oneOfTheLatest
	firstOfItsDay
	// formerWinner beat an upload whose writer has since lost again, to a later revision.
	formerWinner
	conflictSide
)

// appraise returns the worth of each revision in a slot's history, which is newest first.
func appraise(history []Revision, now time.Time) []worth {
	// The first revision replaced on a day is the one that the day began with,
	// however old it is, so no burst of saves can push it out.
	firstOfDay := map[int64]int{}
	contested := map[int64]bool{}
	for i, r := range history {
		if r.ReplacedAt > now.Add(-dailiesKeptFor).UnixMilli() {
			firstOfDay[r.ReplacedAt/day.Milliseconds()] = i
		}
		contested[r.LostTo] = true
	}
	worths := make([]worth, len(history))
	newer := 0
	for i, r := range history {
		wasCurrent, isProtected := r.ReplacedAt != 0, r.KeepUntil > now.UnixMilli()
		first, dayIsKept := firstOfDay[r.ReplacedAt/day.Milliseconds()]
		switch {
		case isProtected && (!wasCurrent || contested[r.Row]):
			worths[i] = conflictSide
		case isProtected:
			worths[i] = formerWinner
		case dayIsKept && first == i:
			worths[i] = firstOfItsDay
		case wasCurrent && newer < latestKept:
			worths[i] = oneOfTheLatest
		}
		if wasCurrent {
			newer++
		}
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

// withinQuota makes a change, evicts history to pay for it, and fails if that
// is not enough. A player who is over a limit can still make changes that add nothing.
func (w slotWriter) withinQuota(change func() error) error {
	before, err := w.tx.SaveUsage(w.player)
	if err != nil {
		return err
	}
	if err := change(); err != nil {
		return err
	}
	after, err := w.tx.SaveUsage(w.player)
	if err != nil {
		return err
	}
	if after.LiveSlots > max(before.LiveSlots, w.limits.MaxSlots) {
		return fault.New(fault.QuotaExceeded, "a player has at most %d slots; delete one, or raise max_slots in the game file", w.limits.MaxSlots)
	}
	fits := func() bool {
		return after.Bytes <= max(before.Bytes, w.limits.QuotaBytes) && after.Revisions <= max(before.Revisions, maxRevisions)
	}
	if fits() {
		return nil
	}
	evictable, err := w.evictable()
	if err != nil {
		return err
	}
	for i, revision := range evictable {
		after.Bytes -= revision.Size
		after.Revisions--
		if fits() {
			return w.remove(evictable[:i+1])
		}
	}
	return fault.New(fault.QuotaExceeded, "this player's current saves and kept conflicts would pass %s or %d revisions; delete a slot, or raise quota_bytes in the game file",
		humanize.IBytes(uint64(w.limits.QuotaBytes)), maxRevisions)
}

// evictable lists what a quota may evict from any slot, the least worth first and then the oldest.
func (w slotWriter) evictable() ([]Revision, error) {
	slots, err := SlotsOf(w.tx, w.player)
	var evictable []Revision
	worths := map[int64]worth{}
	for _, slot := range slots {
		for i, worth := range appraise(slot.History, w.now) {
			if worth < conflictSide {
				evictable = append(evictable, slot.History[i])
				worths[slot.History[i].Row] = worth
			}
		}
	}
	slices.SortFunc(evictable, func(a, b Revision) int {
		return cmp.Or(cmp.Compare(worths[a.Row], worths[b.Row]), cmp.Compare(a.Row, b.Row))
	})
	return evictable, err
}
