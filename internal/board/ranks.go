package board

import (
	"context"
	"encoding/binary"
	"hash/fnv"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/savestone/savestone/internal/game"
	"github.com/savestone/savestone/internal/player"
	"github.com/savestone/savestone/internal/rank"
	"github.com/savestone/savestone/internal/watch"
)

// MaxWait is the longest that a request for ranks is held.
const MaxWait = 30 * time.Second

const (
	maxHeld       = 20_000
	maxHeldPerKey = 8

	pauseAfterAnswer = time.Second
	// The pause grows with the crowd, so that its requests per second stay bounded.
	pausePerHeld  = 200 * time.Microsecond
	pauseWhenFull = 5 * time.Second
)

// Rank is where a player stands on one board.
type Rank struct {
	Board, Period string
	Family        *game.Family
	rank.Standing
	Held bool
}

// Ranks is where a player stands on every board that they are on.
type Ranks struct {
	// Version differs when a score or a rank does.
	Version string
	// NextIn is how long a client should pause before it asks again.
	NextIn time.Duration
	Ranks  []Rank

	topics []watch.Topic
	// validUntil is when the first of the periods ends, or zero.
	validUntil time.Time
}

// RanksQuery asks for ranks, and to wait for them to differ from a version.
type RanksQuery struct {
	// Family is empty for all boards.
	Family, Since string
	Wait          time.Duration
	// Release ends the wait early, when it is closed.
	Release <-chan struct{}
}

var announcements = watch.Topic{Kind: "announcements"}

func playerTopic(row int64) watch.Topic { return watch.Topic{Kind: "player", ID: row} }
func ladderTopic(row int64) watch.Topic { return watch.Topic{Kind: "ladder", ID: row} }

func (s *Service) wakeWatchers(changed Entry) {
	s.hub.Wake(playerTopic(changed.Player))
	s.hub.Nudge(ladderTopic(changed.Ladder))
}

// Ranks returns the caller's ranks in the current periods.
func (s *Service) Ranks(ctx context.Context, c player.Caller, q RanksQuery) (Ranks, error) {
	ranks, err := s.ranksNow(ctx, c, q.Family)
	if err != nil || ranks.Version != q.Since || q.Wait == 0 {
		return ranks, err
	}
	defer s.held.Add(-1)
	if s.held.Add(1) > maxHeld || s.hub.Count(c.Key.Hash.Topic()) >= maxHeldPerKey {
		ranks.NextIn = pauseWhenFull
		return ranks, nil
	}
	return s.hold(ctx, c, q, ranks.topics)
}

func (s *Service) hold(ctx context.Context, c player.Caller, q RanksQuery, topics []watch.Topic) (Ranks, error) {
	watcher := s.hub.NewWatcher()
	watcher.Follow(topics...)
	defer watcher.Follow()
	timeUp := time.After(q.Wait)
	for waited := false; ; {
		// Looking only after following leaves no gap in which a change could be missed.
		ranks, err := s.ranksNow(ctx, c, q.Family)
		switch {
		case err != nil || ranks.Version != q.Since:
			return ranks, err
		case waited:
			ranks.NextIn = max(0, pauseAfterAnswer-q.Wait)
			return ranks, nil
		case !slices.Equal(ranks.topics, topics):
			topics = ranks.topics
			watcher.Follow(topics...)
			continue
		}
		var periodEnds <-chan time.Time
		if !ranks.validUntil.IsZero() {
			periodEnds = time.After(ranks.validUntil.Sub(s.now()))
		}
		select {
		case <-watcher.Woken:
		case <-periodEnds:
		case <-timeUp:
			waited = true
		case <-q.Release:
			return ranks, nil
		case <-ctx.Done():
			return Ranks{}, ctx.Err()
		}
	}
}

func (s *Service) ranksNow(ctx context.Context, c player.Caller, onlyFamily string) (Ranks, error) {
	g, err := s.games.Game(ctx, c.Game.ID)
	if err != nil {
		return Ranks{}, err
	}
	me, ladders, err := s.laddersOf(ctx, g, c, onlyFamily)
	if err != nil {
		return Ranks{}, err
	}
	ranks := Ranks{
		NextIn: pauseAfterAnswer + time.Duration(s.held.Load())*pausePerHeld,
		topics: []watch.Topic{announcements, c.Key.Hash.Topic(), playerTopic(me)},
	}
	now := s.now()
	for _, ladder := range ladders {
		family := g.Families[ladder.Family]
		period := family.PeriodAt(now)
		if ladder.Period != period.ID {
			continue
		}
		if err := s.addRank(ctx, &ranks, g, ladder, me); err != nil {
			return Ranks{}, err
		}
		if !period.End.IsZero() && (ranks.validUntil.IsZero() || period.End.Before(ranks.validUntil)) {
			ranks.validUntil = period.End
		}
	}
	// A held score comes after the public one that it stands in for.
	slices.Reverse(ranks.Ranks)
	slices.SortStableFunc(ranks.Ranks, func(a, b Rank) int { return strings.Compare(a.Board, b.Board) })
	ranks.Ranks = slices.CompactFunc(ranks.Ranks, func(a, b Rank) bool { return a.Board == b.Board })
	ranks.Version = versionOf(ranks.Ranks)
	return ranks, nil
}

func (s *Service) addRank(ctx context.Context, ranks *Ranks, g *game.Game, ladder Ladder, me int64) (err error) {
	r, found := Rank{Board: ladder.Board, Period: ladder.Period, Family: g.Families[ladder.Family], Held: ladder.Held}, false
	if !ladder.Held {
		r.Standing, found, err = s.index.Standing(ctx, indexed(ladder.Row, r.Family), me)
	} else if ladder, _, err = s.ladder(ctx, ladderName{g.Row, ladder.Board, ladder.Period, false}); err == nil && r.Family.HoldMargin != nil {
		_, r.Standing, found, err = s.heldStanding(ctx, g, ladder, me)
	}
	if found {
		ranks.Ranks = append(ranks.Ranks, r)
	}
	ranks.topics = append(ranks.topics, ladderTopic(ladder.Row))
	return err
}

// laddersOf finds the caller and their ladders, of any period, on boards that the game file has now.
func (s *Service) laddersOf(ctx context.Context, g *game.Game, c player.Caller, onlyFamily string) (int64, []Ladder, error) {
	if onlyFamily != "" {
		if _, err := g.Family(onlyFamily); err != nil {
			return 0, nil, err
		}
	}
	reader := s.store.Read(ctx)
	me, rows, err := reader.LaddersOfKey(g.Row, c.Key.Hash)
	if me == 0 && err == nil {
		// The key may be revoked, or have a player with no score.
		me, err = s.players.Find(ctx, c)
	}
	if err != nil {
		return 0, nil, err
	}
	ladders, err := s.laddersByRow.GetAll(rows, reader.Ladders)
	return me, slices.DeleteFunc(ladders, func(ladder Ladder) bool {
		return g.Hides(ladder.Board) || onlyFamily != "" && ladder.Family != onlyFamily
	}), err
}

// versionOf depends on content alone, so a version holds across restarts.
func versionOf(ranks []Rank) string {
	var content []byte
	for _, r := range ranks {
		content = append(content, r.Board+" "+r.Period+" "+strconv.FormatBool(r.Held)...)
		content = binary.AppendVarint(binary.AppendVarint(content, r.Score), int64(r.Rank))
	}
	hash := fnv.New64a()
	hash.Write(content)
	return strconv.FormatUint(hash.Sum64(), 36)
}
