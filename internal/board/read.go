package board

import (
	"context"
	"slices"
	"time"

	"github.com/savestone/savestone/internal/fault"
	"github.com/savestone/savestone/internal/game"
	"github.com/savestone/savestone/internal/player"
	"github.com/savestone/savestone/internal/rank"
)

// The sizes of a page.
const (
	DefaultLimit = 10
	MaxLimit     = 1000
)

// Query chooses a page of a board.
type Query struct {
	Board string
	// Period is a period's id, "previous", or empty for the current one.
	Period string
	// Players, if not nil, lists the public ids to show.
	Players       []string
	AroundMe      bool
	Offset, Limit int
}

// Row is an entry as a reader sees it.
type Row struct {
	Rank, Position int
	player.Profile
	Score, AchievedAt int64
	Meta              []byte
	HasRun, Held      bool
}

// Page is part of a board, and the caller's own row if they have one.
type Page struct {
	Period string
	Family *game.Family
	Total  int
	Rows   []Row
	Me     *Row
}

// Read returns a page of a board.
func (s *Service) Read(ctx context.Context, c player.Caller, q Query) (Page, error) {
	me, err := s.players.Find(ctx, c)
	if err != nil {
		return Page{}, err
	}
	family, err := c.Game.FamilyOf(q.Board)
	if err != nil {
		return Page{}, err
	}
	ladder, err := s.ladderToRead(ctx, c.Game, family, q)
	page := Page{Period: ladder.Period, Family: family}
	if ladder.Row == 0 || err != nil {
		return page, err
	}
	query := rank.Query{Viewer: me, Around: q.AroundMe, Offset: q.Offset, Limit: q.Limit}
	if q.Players != nil {
		listed, err := s.players.WithIDs(ctx, c.Game.Row, q.Players)
		if err != nil {
			return Page{}, err
		}
		query.Players = append([]int64{}, listed...)
	}
	if family.HoldMargin != nil && me != 0 {
		if page.Me, err = s.heldRow(ctx, c.Game, ladder, &query); err != nil {
			return Page{}, err
		}
	}
	ranked, err := s.index.Read(ctx, indexed(ladder.Row, family), query)
	if err != nil {
		return Page{}, err
	}
	shown := len(ranked.Rows)
	if ranked.Viewer != nil {
		ranked.Rows = append(ranked.Rows, *ranked.Viewer)
	}
	rows, err := s.describe(ctx, ladder.Row, ranked.Rows)
	if err != nil {
		return Page{}, err
	}
	page.Total, page.Rows = ranked.Total, rows[:shown]
	if ranked.Viewer != nil {
		page.Me = &rows[shown]
	}
	// A player who was erased since the index was read has no profile.
	page.Rows = slices.DeleteFunc(page.Rows, func(row Row) bool { return row.PublicID == "" })
	return page, nil
}

// heldRow returns the viewer's held score, if they have one, and then turns the query to where it would stand.
func (s *Service) heldRow(ctx context.Context, g *game.Game, ladder Ladder, q *rank.Query) (*Row, error) {
	entry, standing, found, err := s.heldStanding(ctx, g, ladder, q.Viewer)
	if !found || err != nil {
		return nil, err
	}
	profiles, err := s.profilesOf(ctx, []Entry{entry})
	if err != nil {
		return nil, err
	}
	position := standing.Rank + standing.Tied - 1
	if q.Viewer = 0; q.Around {
		q.Offset = max(0, min(position-1-q.Limit/2, standing.Total-1-q.Limit))
	}
	return &Row{Rank: standing.Rank, Position: position, Profile: profiles[0], Score: entry.Score, AchievedAt: entry.AchievedAt, Meta: entry.Meta, Held: true}, nil
}

// ladderToRead returns a ladder with no row for a period that has no scores.
func (s *Service) ladderToRead(ctx context.Context, g *game.Game, family *game.Family, q Query) (Ladder, error) {
	now := s.now()
	current := family.PeriodAt(now)
	period := q.Period
	switch {
	case period == "":
		period = current.ID
	case period == "previous" && !current.Start.IsZero():
		period = family.PeriodAt(current.Start.Add(-time.Millisecond)).ID
	}
	ladder, found, err := s.ladder(ctx, ladderName{g.Row, q.Board, period, false})
	if found || err != nil {
		return ladder, err
	}
	if period != current.ID && !family.HasBegun(period, now) {
		return Ladder{}, fault.New(fault.PeriodUnknown, "board %q has had no period %s; the current one is %s", q.Board, fault.Quote(period), current.ID)
	}
	return Ladder{Period: period}, nil
}

// describe adds names and meta to rows of the index.
func (s *Service) describe(ctx context.Context, ladder int64, ranked []rank.Ranked) ([]Row, error) {
	players := make([]int64, len(ranked))
	var withMeta []int64
	for i, r := range ranked {
		players[i] = r.Player
		if r.Note&noteHasMeta != 0 {
			withMeta = append(withMeta, r.Player)
		}
	}
	profiles, err := s.players.Profiles(ctx, players)
	if err != nil {
		return nil, err
	}
	stored := map[int64]Entry{}
	if len(withMeta) > 0 {
		entries, err := s.store.Read(ctx).Entries(ladder, withMeta)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			stored[entry.Player] = entry
		}
	}
	rows := make([]Row, len(ranked))
	for i, r := range ranked {
		rows[i] = Row{Rank: r.Rank, Position: r.Position, Profile: profiles[i], Score: r.Score, AchievedAt: r.Note >> noteBits, HasRun: r.Note&noteHasRun != 0}
		// A score that landed since the index was read must not lend this one its meta.
		if entry := stored[r.Player]; entry.Seq == r.Seq {
			rows[i].Meta = entry.Meta
		}
	}
	return rows, nil
}
