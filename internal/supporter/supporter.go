// Package supporter holds the rules of supporter keys: codes that are sold or given away, and grant an entitlement.
package supporter

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/savestone/savestone/internal/fault"
	"github.com/savestone/savestone/internal/phrase"
	"github.com/savestone/savestone/internal/player"
)

// MaxBatch is the most keys that are made or imported at once.
const MaxBatch = 100_000

// Short transactions let a running server write in between.
const keysPerCommit = 500

// Grant is what a key gives, and to how many.
type Grant struct {
	Entitlement string
	MaxPlayers  int
}

// Key is a stored key.
type Key struct {
	Row int64
	Grant
	Revoked bool
}

// Tx is the storage that supporter keys need.
type Tx interface {
	player.Tx
	// SupporterKeys returns the keys that have any of the hashes, oldest first.
	SupporterKeys(game int64, hashes []string) ([]Key, error)
	AddSupporterKey(game int64, hash string, grant Grant) (row int64, err error)
	RevokeSupporterKey(row int64) error
	// Redeemers counts a key's players, and says whether one player is among them.
	Redeemers(key, player int64) (count int, includes bool, err error)
	AddRedemption(key, player, at int64) error
	CopyRedemptions(from, into int64) error
}

// Store opens transactions.
type Store interface {
	Write(ctx context.Context, change func(Tx) error) error
}

// Service applies the rules about supporter keys.
type Service struct {
	store   Store
	players *player.Service
	now     func() time.Time
}

// New returns a Service.
func New(store Store, players *player.Service, now func() time.Time) *Service {
	return &Service{store, players, now}
}

var entitlementName = regexp.MustCompile(`^[A-Za-z0-9_.-]{1,64}$`)

func (g Grant) check() error {
	if !entitlementName.MatchString(g.Entitlement) {
		return fmt.Errorf("the entitlement is %s; name it with 1 to 64 letters, digits, - _ and ., such as full-game", fault.Quote(g.Entitlement))
	}
	if g.MaxPlayers < 1 {
		return fmt.Errorf("a key must be for 1 or more players, not %d", g.MaxPlayers)
	}
	return nil
}

// Redeem gives the caller a key's entitlement. Redeeming it again changes nothing.
func (s *Service) Redeem(ctx context.Context, c player.Caller, typed string) (me player.Player, err error) {
	hashes := hashesOf(typed)
	err = s.store.Write(ctx, func(tx Tx) error {
		row, err := player.FindIn(tx, c)
		if err != nil {
			return err
		}
		keys, err := find(tx, c.Game.Row, typed, hashes)
		if err != nil {
			return err
		}
		key := keys[0]
		players, includesMe, err := tx.Redeemers(key.Row, row)
		switch {
		case err != nil:
			return err
		case slices.ContainsFunc(keys, func(k Key) bool { return k.Revoked }):
			return fault.New(fault.SupporterKeyRevoked, "this key has been revoked; ask the game's author about it")
		case !includesMe && players >= key.MaxPlayers:
			return fault.New(fault.SupporterKeyUsedUp, "this key has been redeemed by %d players, which is its limit; if you are one of them, recover with your phrase", players)
		}
		if err := s.players.Ensure(tx, c, &row); err != nil {
			return err
		}
		if err := tx.AddRedemption(key.Row, row, s.now().UnixMilli()); err != nil {
			return err
		}
		me, err = tx.Player(row)
		return err
	})
	return me, err
}

// find returns more than one key where it was imported plain and then as a hash.
func find(tx Tx, game int64, typed string, hashes []string) ([]Key, error) {
	keys, err := tx.SupporterKeys(game, hashes)
	switch {
	case err != nil:
		return nil, err
	case len(keys) > 0:
		return keys, nil
	case phrase.Validate(typed) != nil:
		return nil, fault.New(fault.SupporterKeyMistyped, "this is not one of the game's keys; compare each character with the one that you were given")
	default:
		return nil, fault.New(fault.SupporterKeyUnknown, "this is not one of the game's keys; check that it is a supporter key, and for this game")
	}
}

// Revoke withdraws keys from all who have redeemed them. If any is unknown, none is revoked.
func (s *Service) Revoke(ctx context.Context, game int64, typed []string) (players int, err error) {
	err = s.store.Write(ctx, func(tx Tx) error {
		players = 0
		for i, text := range typed {
			keys, err := find(tx, game, text, append(hashesOf(text), hashOfDigest(text)))
			if err != nil {
				return fmt.Errorf("nothing was revoked, because of key %d: %w", i+1, err)
			}
			for _, key := range keys {
				count, _, err := tx.Redeemers(key.Row, 0)
				if err != nil {
					return err
				}
				players += count
				if err := tx.RevokeSupporterKey(key.Row); err != nil {
					return err
				}
			}
		}
		return nil
	})
	return players, err
}
