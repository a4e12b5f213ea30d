// Package catalog keeps the games that a database holds.
package catalog

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/savestone/savestone/internal/cache"
	"github.com/savestone/savestone/internal/fault"
	"github.com/savestone/savestone/internal/game"
	"github.com/savestone/savestone/internal/scoring"
)

// subject is what a change to any game is announced as.
const subject = "games"

// Reader is the storage that reading games needs.
type Reader interface {
	Games() (map[string]*game.Game, error)
	FamilyHasScores(game int64, family string) (bool, error)
	ReferenceRuns(game int64) (map[string]*scoring.Run, error)
}

// Tx is the storage that changing games needs.
type Tx interface {
	Reader
	// PutGame stores a game and hides its stored families that g lacks.
	PutGame(g *game.Game) error
	AddSeason(game int64, family string, start time.Time) error
	PutTarget(game int64, target BoardTarget) error
	CountTargets(game int64) (int, error)
	Announce(subject string) error
}

// Store opens readers and transactions.
type Store interface {
	Read(ctx context.Context) Reader
	Write(ctx context.Context, change func(Tx) error) error
	Subscribe(changed func(subject string))
}

// Catalog reads and changes games.
type Catalog struct {
	store Store
	now   func() time.Time
	// games has one value, so that asking for an unknown game costs no query.
	games *cache.Cache[string, map[string]*game.Game]
}

// New returns the catalog of a store.
func New(store Store, now func() time.Time) *Catalog {
	c := &Catalog{store: store, now: now, games: cache.New[string, map[string]*game.Game](1)}
	store.Subscribe(c.games.Forget)
	return c
}

// Game returns a game by its id.
func (c *Catalog) Game(ctx context.Context, id string) (*game.Game, error) {
	games, _, err := c.games.Get(subject, func() (map[string]*game.Game, bool, error) {
		games, err := c.store.Read(ctx).Games()
		return games, true, err
	})
	if err != nil {
		return nil, err
	}
	if games[id] == nil {
		return nil, fault.New(fault.GameUnknown, "there is no game %s here; check its id, or add it with `savestone game apply`", fault.Quote(id))
	}
	return games[id], nil
}

// Plan returns what Apply would change, or why it would refuse.
func (c *Catalog) Plan(ctx context.Context, next *game.Game) ([]game.Change, error) {
	return plan(c.store.Read(ctx), next)
}

// Apply stores a game's definition and returns what that changed.
func (c *Catalog) Apply(ctx context.Context, next *game.Game) (changes []game.Change, err error) {
	err = c.store.Write(ctx, func(tx Tx) error {
		if changes, err = plan(tx, next); err != nil || len(changes) == 0 {
			return err
		}
		if err := tx.PutGame(next); err != nil {
			return err
		}
		return tx.Announce(subject)
	})
	return changes, err
}

func plan(r Reader, next *game.Game) ([]game.Change, error) {
	games, err := r.Games()
	if err != nil {
		return nil, err
	}
	changes := game.Diff(games[next.ID], next)
	var refused []string
	for _, change := range changes {
		if !change.Reinterprets {
			continue
		}
		hasScores, err := r.FamilyHasScores(games[next.ID].Row, change.Family)
		if err != nil {
			return nil, err
		}
		if hasScores {
			refused = append(refused, change.Text)
		}
	}
	if len(refused) > 0 {
		return nil, fmt.Errorf("nothing was applied, because stored scores would mean something else after this:\n  %s\nUndo that in the file, or give the board a new name; the old one is then hidden and keeps its scores",
			strings.Join(refused, "\n  "))
	}
	return changes, nil
}

// StartSeason ends the current period of a board, or of all a family's boards, and returns it and the new one.
func (c *Catalog) StartSeason(ctx context.Context, gameID, familyName string) (ended, started game.Period, err error) {
	err = c.store.Write(ctx, func(tx Tx) error {
		g, err := c.Game(ctx, gameID)
		if err != nil {
			return err
		}
		if name, _, isMember := strings.Cut(familyName, "."); isMember {
			return fmt.Errorf("a season starts for a whole family; name the board %s", fault.Quote(name))
		}
		family, err := g.Family(familyName)
		if err != nil {
			return err
		}
		now := c.now().Truncate(time.Millisecond)
		ended = family.PeriodAt(now)
		if !now.After(ended.Start) || len(family.Seasons) > 0 && now.Before(family.Seasons[len(family.Seasons)-1]) {
			return fmt.Errorf("a season of %q starts at or after this moment; check the clock and try again", familyName)
		}
		next := *family
		next.Seasons = append(append([]time.Time{}, family.Seasons...), now)
		started = next.PeriodAt(now)
		if err := tx.AddSeason(g.Row, familyName, now); err != nil {
			return err
		}
		return tx.Announce(subject)
	})
	return ended, started, err
}
