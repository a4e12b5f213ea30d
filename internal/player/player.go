// Package player knows who is calling: device keys, names and recovery phrases.
package player

import (
	"context"
	"crypto/rand"
	"strings"
	"time"

	"github.com/savestone/savestone/internal/cache"
	"github.com/savestone/savestone/internal/fault"
	"github.com/savestone/savestone/internal/game"
	"github.com/savestone/savestone/internal/names"
	"github.com/savestone/savestone/internal/watch"
)

// How many keys and profiles are kept in memory.
const cacheSize = 100_000

// Profile is what other players see. Name is empty until it is set.
type Profile struct{ PublicID, Name string }

// Player is one person in one game. The zero Player is a key that has never written.
type Player struct {
	Row int64
	Profile
	PhraseHash   []byte
	CreatedAt    int64
	Entitlements []string
}

// Device is a stored key. Player is 0 once it is revoked.
type Device struct {
	Key     KeyHash
	Player  int64
	AddedAt int64
}

// Reader is the storage that reading players needs. A row of 0 means none.
type Reader interface {
	Device(game int64, key KeyHash) (device Device, found bool, err error)
	Devices(player int64) ([]Device, error)
	Player(row int64) (Player, error)
	PlayerWithPhrase(game int64, hash []byte) (row int64, err error)
	PlayersWithIDs(game int64, publicIDs []string) ([]int64, error)
	Profiles(rows []int64) (map[int64]Profile, error)
	NameIsTaken(game int64, name names.Name, except int64) (bool, error)
	ImportedPlayer(game int64, reference string) (row int64, err error)
}

// Tx is the storage that changing players needs.
type Tx interface {
	Reader
	// AddPlayer stores p, with its name shown but not reserved. reference is empty except in an import.
	AddPlayer(game int64, p Player, reference string) (row int64, err error)
	DeletePlayer(row int64) error
	PutDevice(game int64, device Device) error
	SetName(player int64, name names.Name) error
	SetPhrase(player int64, hash []byte) error
	AfterCommit(publish func())
}

// Store opens readers and transactions.
type Store interface {
	Read(ctx context.Context) Reader
	Write(ctx context.Context, change func(Tx) error) error
}

// Service applies the rules about players.
type Service struct {
	store    Store
	hub      *watch.Hub
	now      func() time.Time
	keys     *cache.Cache[gameKey, Device]
	profiles *cache.Cache[int64, Profile]
}

type gameKey struct {
	game int64
	key  KeyHash
}

// New returns a Service.
func New(store Store, hub *watch.Hub, now func() time.Time) *Service {
	return &Service{store, hub, now, cache.New[gameKey, Device](cacheSize), cache.New[int64, Profile](cacheSize)}
}

// Find returns the caller's player, or 0 if they have none, for a read.
func (s *Service) Find(ctx context.Context, c Caller) (int64, error) {
	if c.Key == nil {
		return 0, nil
	}
	return c.owner(s.keys.Get(gameKey{c.Game.Row, c.Key.Hash}, func() (Device, bool, error) {
		return s.store.Read(ctx).Device(c.Game.Row, c.Key.Hash)
	}))
}

// FindIn is Find for a write. It skips the cache, which cannot see an erasure in the same transaction.
func FindIn(tx Tx, c Caller) (int64, error) { return c.owner(tx.Device(c.Game.Row, c.Key.Hash)) }

func (c Caller) owner(device Device, found bool, err error) (int64, error) {
	switch {
	case err != nil:
		return 0, err
	case found && device.Player == 0:
		return 0, fault.New(fault.KeyRevoked, "this device's key was revoked, or its player was erased; stop syncing, and make a new key to start again")
	case !found && c.Key.short:
		return 0, errKeyInvalid()
	}
	return device.Player, nil
}

// Ensure makes the caller's player if *row is still 0. Call it after every
// check, so that a refused request leaves nothing behind.
func (s *Service) Ensure(tx Tx, c Caller, row *int64) error {
	if *row != 0 {
		return nil
	}
	if err := c.admit(); err != nil {
		return err
	}
	added, err := tx.AddPlayer(c.Game.Row, s.newPlayer(""), "")
	if err != nil {
		return err
	}
	*row = added
	return s.putDevice(tx, c.Game.Row, Device{c.Key.Hash, added, s.now().UnixMilli()})
}

func (c Caller) admit() error {
	if c.Admit == nil {
		return nil
	}
	return c.Admit()
}

// EnsureImported returns the player that an import knows by a reference, making one with no key if need be.
func (s *Service) EnsureImported(tx Tx, game int64, reference, name string) (int64, error) {
	row, err := tx.ImportedPlayer(game, reference)
	if row != 0 || err != nil {
		return row, err
	}
	return tx.AddPlayer(game, s.newPlayer(name), reference)
}

// EnsureKnown returns the player whose public id or device key an import names,
// making one for a key that is new. Such a key works however short it is.
func (s *Service) EnsureKnown(tx Tx, gameRow int64, idOrKey string) (row int64, isNew bool, err error) {
	if rows, err := tx.PlayersWithIDs(gameRow, []string{idOrKey}); err != nil {
		return 0, false, err
	} else if len(rows) > 0 {
		return rows[0], false, nil
	}
	key, err := ParseKey(idOrKey)
	if err != nil {
		return 0, false, err
	}
	c := Caller{Game: &game.Game{Row: gameRow}, Key: &Key{Hash: key.Hash}}
	if row, err = FindIn(tx, c); row != 0 || err != nil {
		return row, false, err
	}
	err = s.Ensure(tx, c, &row)
	return row, true, err
}

func (s *Service) newPlayer(name string) Player {
	const idLength = 16 // 80 random bits
	return Player{Profile: Profile{strings.ToLower(rand.Text()[:idLength]), name}, CreatedAt: s.now().UnixMilli()}
}

// Me returns the caller's player.
func (s *Service) Me(ctx context.Context, c Caller) (Player, error) {
	row, err := s.Find(ctx, c)
	if err != nil {
		return Player{}, err
	}
	return s.store.Read(ctx).Player(row)
}

// MeIn is Me for a write.
func MeIn(tx Tx, c Caller) (Player, error) {
	row, err := FindIn(tx, c)
	if err != nil {
		return Player{}, err
	}
	return tx.Player(row)
}

// changeMe runs a change to the caller's player and returns them as it leaves them.
func (s *Service) changeMe(ctx context.Context, c Caller, change func(Tx, *Player) error) (me Player, err error) {
	err = s.store.Write(ctx, func(tx Tx) error {
		if me, err = MeIn(tx, c); err != nil {
			return err
		}
		if err := change(tx, &me); err != nil {
			return err
		}
		me, err = tx.Player(me.Row)
		return err
	})
	return me, err
}

// Profiles returns the profile of each player, or an empty one where the player has just been erased.
func (s *Service) Profiles(ctx context.Context, rows []int64) ([]Profile, error) {
	return s.profiles.GetAll(rows, s.store.Read(ctx).Profiles)
}

// WithIDs returns the players that exist among the given public ids.
func (s *Service) WithIDs(ctx context.Context, game int64, publicIDs []string) ([]int64, error) {
	return s.store.Read(ctx).PlayersWithIDs(game, publicIDs)
}

// Fold gives into the devices of from, and the name if into has none, and deletes from.
func (s *Service) Fold(tx Tx, game int64, from, into Player) error {
	if err := s.remove(tx, game, from.Row, into.Row); err != nil {
		return err
	}
	if into.Name != "" || from.Name == "" {
		return nil
	}
	name, err := names.Parse(from.Name)
	if err != nil {
		return nil // a name that is no longer allowed must not block a recovery
	}
	if taken, err := tx.NameIsTaken(game, name, into.Row); taken || err != nil {
		return err
	}
	return s.setName(tx, into.Row, name)
}

// Erase deletes a player and revokes their keys.
func (s *Service) Erase(tx Tx, game, row int64) error { return s.remove(tx, game, row, 0) }

func (s *Service) remove(tx Tx, game, row, heir int64) error {
	devices, err := tx.Devices(row)
	if err != nil {
		return err
	}
	for _, device := range devices {
		device.Player = heir
		if err := s.putDevice(tx, game, device); err != nil {
			return err
		}
	}
	tx.AfterCommit(func() { s.profiles.Forget(row) })
	return tx.DeletePlayer(row)
}
