package save

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/savestone/savestone/internal/fault"
	"github.com/savestone/savestone/internal/game"
	"github.com/savestone/savestone/internal/player"
)

const maxSummaryBytes = 1024

// Status is what became of an upload that met no conflict.
type Status string

// The values of Status.
const (
	Stored    Status = "stored"
	Unchanged Status = "unchanged"
	Outdated  Status = "outdated"
)

// Upload is a device's save, apart from its bytes.
type Upload struct {
	Slot    string
	Version Version
	Label
}

// Conflict is the details of a save_conflict refusal.
type Conflict struct{ Current, Yours Revision }

// Outcome is the result of an upload.
type Outcome struct {
	Status  Status
	Current Revision
	// lost is set where the upload was kept as the other side of a conflict.
	lost *Revision
}

// Check refuses an upload that is wrong whatever its bytes, so that they need not be read.
func (u Upload) Check() error {
	switch {
	case len(u.Version) > maxWriters:
		return fault.New(fault.TooLarge, "a version has at most %d writers; take on the shorter version that the server answers with", maxWriters)
	case u.Summary != nil && len(*u.Summary) > maxSummaryBytes:
		return fault.New(fault.TooLarge, "summary is %d bytes, and the limit is %d; shorten it", len(*u.Summary), maxSummaryBytes)
	case u.Summary != nil && (!utf8.ValidString(*u.Summary) || strings.ContainsRune(*u.Summary, 0)):
		return fault.New(fault.BadRequest, "summary is not text; percent-encode it from UTF-8")
	case u.SavedAt != nil && *u.SavedAt < 0:
		return fault.New(fault.BadRequest, "saved_at is negative; send Unix milliseconds, or leave it out")
	}
	return checkSlotName(u.Slot)
}

// Put offers a save to a slot. The transport has held content to the game's max_bytes.
func (s *Service) Put(ctx context.Context, c player.Caller, u Upload, content []byte) (Outcome, error) {
	if len(content) == 0 {
		return Outcome{}, fault.New(fault.BadRequest, "the save is empty; send its bytes as the body, or use DELETE to clear the slot")
	}
	return s.offer(ctx, c, u, Revision{Hash: hashOf(content), Size: int64(len(content))}, packer.EncodeAll(content, nil))
}

// Delete offers a tombstone to a slot.
func (s *Service) Delete(ctx context.Context, c player.Caller, u Upload) (Outcome, error) {
	return s.offer(ctx, c, u, Revision{}, nil)
}

func (s *Service) offer(ctx context.Context, c player.Caller, u Upload, offered Revision, packed []byte) (outcome Outcome, err error) {
	if err := u.Check(); err != nil {
		return Outcome{}, err
	}
	offered.Slot, offered.Version, offered.Label = u.Slot, u.Version, u.Label
	err = s.store.Write(ctx, func(tx Tx) error {
		w := slotWriter{tx: tx, limits: c.Game.Saves, now: s.now(), packed: packed}
		if w.player, err = player.FindIn(tx, c); err != nil {
			return err
		}
		if err := s.players.Ensure(tx, c, &w.player); err != nil {
			return err
		}
		outcome, err = w.offer(offered)
		return err
	})
	if err != nil || outcome.lost == nil {
		return outcome, err
	}
	refusal := fault.New(fault.SaveConflict, "slot %q has a save that this one does not descend from, and each writer's latest is kept; take the current one, or join its version into yours, raise your counter and upload again", u.Slot)
	refusal.Details = Conflict{outcome.Current, *outcome.lost}
	return Outcome{}, refusal
}

// slotWriter carries one upload through a transaction.
type slotWriter struct {
	tx     Tx
	player int64
	limits game.SaveLimits
	now    time.Time
	packed []byte
}

func (w slotWriter) offer(offered Revision) (Outcome, error) {
	offered.ReceivedAt = w.now.UnixMilli()
	revisions, err := w.tx.Revisions(w.player, offered.Slot)
	if err != nil {
		return Outcome{}, err
	}
	slot := arrange(offered.Slot, revisions)
	if slot.Current == nil {
		return w.replace(slot, offered)
	}
	related, err := aliasesOf(w.tx, w.player).compare(offered.Version, slot.Current.Version)
	switch {
	case err != nil:
		return Outcome{}, err
	case offered.Hash == slot.Current.Hash:
		return w.join(*slot.Current, offered.Version, related)
	case related == descendant:
		return w.replace(slot, offered)
	case related == ancestor && slices.ContainsFunc(slot.History, func(r Revision) bool { return r.Hash == offered.Hash }):
		return Outcome{Status: Outdated, Current: *slot.Current}, nil
	default:
		return w.keepBoth(slot, offered)
	}
}

func (w slotWriter) join(current Revision, offered Version, related relation) (_ Outcome, err error) {
	if related == equal || related == ancestor {
		return Outcome{Status: Unchanged, Current: current}, nil
	}
	if related == concurrent {
		offered = current.Version.join(offered)
	}
	if current.Version, err = shorten(w.tx, w.player, offered); err != nil {
		return Outcome{}, err
	}
	return Outcome{Status: Unchanged, Current: current}, w.tx.UpdateRevision(w.player, current)
}

func (w slotWriter) replace(slot Slot, offered Revision) (Outcome, error) {
	err := w.withinQuota(func() (err error) {
		if slot.Current != nil {
			replaced := *slot.Current
			replaced.Current, replaced.ReplacedAt = false, w.now.UnixMilli()
			if err := w.tx.UpdateRevision(w.player, replaced); err != nil {
				return err
			}
			slot.History = slices.Insert(slot.History, 0, replaced)
		}
		offered.Current = true
		if offered.Version, err = shorten(w.tx, w.player, offered.Version); err != nil {
			return err
		}
		if err := w.add(&offered); err != nil {
			return err
		}
		return w.remove(expired(slot.History, w.now))
	})
	return Outcome{Status: Stored, Current: offered}, err
}

func (w slotWriter) keepBoth(slot Slot, offered Revision) (Outcome, error) {
	current := *slot.Current
	current.KeepUntil = w.now.Add(conflictsKeptFor).UnixMilli()
	offered.KeepUntil, offered.LostTo = current.KeepUntil, current.Row
	outcome := Outcome{Current: current, lost: &offered}

	mine := offered.Version.uploader()
	stale := expired(slot.History, w.now)
	for _, earlier := range slot.History {
		theirs := earlier.Version.uploader()
		switch {
		case earlier.LostTo == 0 || theirs.Writer != mine.Writer || earlier.KeepUntil <= w.now.UnixMilli():
		case theirs.N > mine.N:
			return outcome, nil // a late request, whose writer's newer save is kept already
		case theirs.N < mine.N:
			stale = append(stale, earlier)
		case earlier.Hash == offered.Hash:
			offered.Row, offered.ReceivedAt = earlier.Row, earlier.ReceivedAt
		}
	}
	return outcome, w.withinQuota(func() error {
		if err := w.tx.UpdateRevision(w.player, current); err != nil {
			return err
		}
		if offered.Row != 0 {
			return w.tx.UpdateRevision(w.player, offered)
		}
		if err := w.add(&offered); err != nil {
			return err
		}
		if err := w.remove(stale); err != nil {
			return err
		}
		return w.checkConflictAllowance(current)
	})
}

func (w slotWriter) add(revision *Revision) (err error) {
	if !revision.Deleted() {
		if err := w.tx.AddBlob(w.player, revision.Hash, w.packed); err != nil {
			return err
		}
	}
	revision.Row, err = w.tx.AddRevision(w.player, *revision)
	return err
}

func (w slotWriter) remove(revisions []Revision) error {
	for _, revision := range revisions {
		if err := w.tx.DeleteRevision(w.player, revision); err != nil {
			return err
		}
	}
	return nil
}
