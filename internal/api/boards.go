package api

import (
	"math"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/savestone/savestone/internal/board"
	"github.com/savestone/savestone/internal/fault"
)

type entryJSON struct {
	Rank       int            `json:"rank"`
	Position   int            `json:"position"`
	Player     string         `json:"player"`
	Name       *string        `json:"name"`
	Score      jsontext.Value `json:"score"`
	AchievedAt int64          `json:"achieved_at"`
	Meta       jsontext.Value `json:"meta,omitzero"`
	HasRun     bool           `json:"has_run,omitzero"`
	Held       bool           `json:"held,omitzero"`
}

type boardJSON struct {
	Board   string         `json:"board"`
	Period  string         `json:"period"`
	Total   int            `json:"total"`
	Entries []entryJSON    `json:"entries"`
	Me      *entryJSON     `json:"me"`
	Target  jsontext.Value `json:"target"`
}

func getBoard(c *call) (any, error) {
	q, err := c.readBoardQuery()
	if err != nil {
		return nil, err
	}
	page, err := c.Boards.Read(c.r.Context(), c.caller, q)
	if err != nil {
		return nil, err
	}
	entry := func(row board.Row) entryJSON {
		return entryJSON{row.Rank, row.Position, row.PublicID, orNull(row.Name), scoreToJSON(page.Family, row.Score), row.AchievedAt, row.Meta, row.HasRun, row.Held}
	}
	reply := &boardJSON{Board: q.Board, Period: page.Period, Total: page.Total, Entries: mapped(page.Rows, entry)}
	reply.Target = optionalScore(page.Family, page.Family.TargetOf(q.Board))
	if page.Me != nil {
		reply.Me = new(entry(*page.Me))
	}
	return reply, nil
}

func (c *call) readBoardQuery() (board.Query, error) {
	p := c.parameters()
	around := p.text("around")
	q := board.Query{
		Board:    c.r.PathValue("board"),
		Period:   p.text("period"),
		AroundMe: around == "me",
		Offset:   p.integer("offset", 0, 0, math.MaxInt32),
		Limit:    p.integer("limit", board.DefaultLimit, 1, board.MaxLimit),
	}
	if p.values.Has("players") {
		q.Players = strings.Split(strings.ToValidUTF8(p.text("players"), "?"), ",")
	}
	switch {
	case p.err != nil:
		return q, p.err
	case around != "" && !q.AroundMe:
		return q, fault.New(fault.BadRequest, "around is %s; write around=me", fault.Quote(around))
	case q.AroundMe && c.caller.Key == nil:
		return q, errKeyRequired()
	case q.AroundMe && q.Players != nil || q.Offset > 0 && (q.AroundMe || q.Players != nil):
		return q, fault.New(fault.BadRequest, "offset, around and players each choose the rows; give one of them")
	case len(q.Players) > board.MaxLimit:
		return q, fault.New(fault.BadRequest, "players lists %d ids, and the limit is %d; ask for the rest apart", len(q.Players), board.MaxLimit)
	}
	return q, nil
}

func getRun(c *call) (any, error) {
	p := c.parameters()
	name, period, owner := c.r.PathValue("board"), p.text("period"), strings.ToValidUTF8(c.r.PathValue("player"), "?")
	if p.err != nil {
		return nil, p.err
	}
	replay, err := c.Boards.Replay(c.r.Context(), c.caller, name, period, owner)
	if err != nil {
		return nil, err
	}
	return map[string]any{
		"board": name, "period": replay.Period, "player": owner,
		"score": scoreToJSON(replay.Family, replay.Entry.Score), "run": jsontext.Value(replay.Entry.Run),
	}, nil
}

type rankJSON struct {
	Board  string         `json:"board"`
	Period string         `json:"period"`
	Score  jsontext.Value `json:"score"`
	Rank   int            `json:"rank"`
	Tied   int            `json:"tied"`
	Total  int            `json:"total"`
	Held   bool           `json:"held,omitzero"`
}

func getRanks(c *call) (any, error) {
	p := c.parameters()
	q := board.RanksQuery{
		Family:  p.text("family"),
		Since:   p.text("since"),
		Wait:    time.Duration(p.integer("wait", 0, 0, int(board.MaxWait.Seconds()))) * time.Second,
		Release: c.Stopping,
	}
	if p.err != nil {
		return nil, p.err
	}
	ranks, err := c.Boards.Ranks(c.r.Context(), c.caller, q)
	if err != nil {
		return nil, err
	}
	return &struct {
		Version  string     `json:"version"`
		NextInMS int64      `json:"next_in_ms"`
		Ranks    []rankJSON `json:"ranks"`
	}{ranks.Version, ranks.NextIn.Milliseconds(), mapped(ranks.Ranks, func(r board.Rank) rankJSON {
		return rankJSON{r.Board, r.Period, scoreToJSON(r.Family, r.Score), r.Rank, r.Tied, r.Total, r.Held}
	})}, nil
}
