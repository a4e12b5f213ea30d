// Package save holds the rules of cloud saves: which upload becomes current, and what is kept.
package save

import (
	"context"
	"regexp"
	"slices"
	"time"

	"github.com/savestone/savestone/internal/fault"
	"github.com/savestone/savestone/internal/player"
)

// Label is what a game says about a save. The server orders nothing by it.
type Label struct {
	SavedAt  *int64
	Progress *float64
	Summary  *string
}

// Revision is one state of a slot. A tombstone has no hash and no size.
type Revision struct {
	Row     int64
	Slot    string
	Version Version
	Hash    string
	Size    int64
	Label
	ReceivedAt int64

	Current bool
	// ReplacedAt is when it stopped being current, and 0 if that has not happened.
	ReplacedAt int64
	// KeepUntil protects a side of a conflict.
	KeepUntil int64
	// LostTo is the row that was current when this upload was refused, or 0.
	LostTo int64
	// Folded is true of what a recovery brought into a slot that was in use.
	Folded bool
}

// Deleted reports whether the revision is a tombstone.
func (r Revision) Deleted() bool { return r.Hash == "" }

// Slot is a slot's current revision, if it has one, and its others, newest first.
type Slot struct {
	Name    string
	Current *Revision
	History []Revision
}

// Reader is the storage that reading saves needs. Revisions come oldest first.
type Reader interface {
	Revisions(player int64, slot string) ([]Revision, error)
	RevisionsOf(player int64) ([]Revision, error)
	CurrentRevisions(player int64) ([]Revision, error)
	// Blob returns nil unless a revision of the slot has the hash.
	Blob(player int64, slot, hash string) ([]byte, error)
	// Alias returns nil for an unknown alias.
	Alias(player int64, alias string) (Version, error)
}

// Tx is the storage that changing saves needs.
type Tx interface {
	Reader
	player.Tx
	AddRevision(player int64, r Revision) (row int64, err error)
	UpdateRevision(player int64, r Revision) error
	// DeleteRevision also deletes the bytes, if no other revision has them.
	DeleteRevision(player int64, r Revision) error
	AddBlob(player int64, hash string, packed []byte) error
	SaveUsage(player int64) (Usage, error)
	AddAlias(player int64, alias string, meaning Version) error
	CountAliases(player int64) (int, error)
	// MoveSaveData gives one player's blobs and aliases to another.
	MoveSaveData(from, into int64) error
}

// Store opens readers and transactions.
type Store interface {
	Read(ctx context.Context) Reader
	Write(ctx context.Context, change func(Tx) error) error
}

// Service applies the rules about saves.
type Service struct {
	store   Store
	players *player.Service
	now     func() time.Time
}

// New returns a Service.
func New(store Store, players *player.Service, now func() time.Time) *Service {
	return &Service{store, players, now}
}

var slotName = regexp.MustCompile(`^[A-Za-z0-9_-][A-Za-z0-9_.-]{0,63}$`)

func checkSlotName(name string) error {
	if !slotName.MatchString(name) {
		return fault.New(fault.BadRequest, "the slot is %s; name it with 1 to 64 letters, digits, - _ and . with no dot first", fault.Quote(name))
	}
	return nil
}

// List returns the current revision of each of the caller's slots, tombstones included.
func (s *Service) List(ctx context.Context, c player.Caller) ([]Revision, error) {
	me, err := s.players.Find(ctx, c)
	if err != nil {
		return nil, err
	}
	return s.store.Read(ctx).CurrentRevisions(me)
}

// Slot returns one of the caller's slots. Given the version that a device has,
// it also says whether the current revision descends from that, which the
// device cannot work out where there is an alias.
func (s *Service) Slot(ctx context.Context, c player.Caller, name string, has Version) (slot Slot, descends bool, err error) {
	me, err := s.findFor(ctx, c, name)
	if err != nil {
		return Slot{}, false, err
	}
	reader := s.store.Read(ctx)
	revisions, err := reader.Revisions(me, name)
	slot = arrange(name, revisions)
	if err != nil || has == nil || slot.Current == nil {
		return slot, false, err
	}
	related, err := aliasesOf(reader, me).compare(slot.Current.Version, has)
	return slot, related == descendant, err
}

// Download returns the bytes of any revision of one of the caller's slots.
func (s *Service) Download(ctx context.Context, c player.Caller, slot, hash string) ([]byte, error) {
	me, err := s.findFor(ctx, c, slot)
	if err != nil {
		return nil, err
	}
	return Content(s.store.Read(ctx), me, slot, hash)
}

func (s *Service) findFor(ctx context.Context, c player.Caller, slot string) (int64, error) {
	if err := checkSlotName(slot); err != nil {
		return 0, err
	}
	return s.players.Find(ctx, c)
}

// SlotsOf returns all of a player's slots, by name.
func SlotsOf(r Reader, player int64) ([]Slot, error) {
	revisions, err := r.RevisionsOf(player)
	if err != nil {
		return nil, err
	}
	bySlot := map[string][]Revision{}
	var names []string
	for _, revision := range revisions {
		if bySlot[revision.Slot] == nil {
			names = append(names, revision.Slot)
		}
		bySlot[revision.Slot] = append(bySlot[revision.Slot], revision)
	}
	slices.Sort(names)
	slots := make([]Slot, len(names))
	for i, name := range names {
		slots[i] = arrange(name, bySlot[name])
	}
	return slots, nil
}

func arrange(name string, oldestFirst []Revision) Slot {
	slot := Slot{Name: name}
	for _, revision := range slices.Backward(oldestFirst) {
		if revision.Current {
			slot.Current = &revision
		} else {
			slot.History = append(slot.History, revision)
		}
	}
	return slot
}

// Fold moves one player's saves to another. A current revision stays current
// in an empty slot; elsewhere it is kept as a side of a conflict is.
func (s *Service) Fold(tx Tx, from, into int64) error {
	revisions, err := tx.RevisionsOf(from)
	if err != nil {
		return err
	}
	occupied, err := tx.CurrentRevisions(into)
	if err != nil {
		return err
	}
	keepUntil := s.now().Add(conflictsKeptFor).UnixMilli()
	for _, revision := range revisions {
		if slices.ContainsFunc(occupied, func(r Revision) bool { return r.Slot == revision.Slot }) {
			revision.Current, revision.Folded, revision.KeepUntil = false, true, keepUntil
		}
		if err := tx.UpdateRevision(into, revision); err != nil {
			return err
		}
	}
	return tx.MoveSaveData(from, into)
}
