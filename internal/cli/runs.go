package cli

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/savestone/savestone/internal/app"
	"github.com/savestone/savestone/internal/board"
	"github.com/savestone/savestone/internal/game"
	"github.com/savestone/savestone/internal/player"
)

// table prints rows in columns, under a header if there are any.
func (inv *invocation) table(header string, rows [][]string) error {
	if len(rows) == 0 {
		return nil
	}
	columns := tabwriter.NewWriter(inv.out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, strings.ReplaceAll(header, " ", "\t"))
	for _, row := range rows {
		fmt.Fprintln(columns, strings.Join(row, "\t"))
	}
	return columns.Flush()
}

func who(p player.Profile) string { return strings.TrimSpace(p.PublicID + " " + p.Name) }

func when(unixMilli int64) string { return time.UnixMilli(unixMilli).UTC().Format(time.RFC3339) }

type rescoreCommand struct {
	oneGame
	Board      string `help:"One board or family; all by default."`
	AllPeriods bool   `help:"Rescore past periods too."`
	DryRun     bool   `help:"Show who would move, and change nothing."`
}

func (c rescoreCommand) Run(inv *invocation) error {
	return c.use(inv, func(a *app.App, g *game.Game) error {
		var moves [][]string
		var failures []string
		runs, err := a.Boards.Rescore(inv.ctx, g, board.RescoreQuery{Board: c.Board, AllPeriods: c.AllPeriods, DryRun: c.DryRun}, func(m board.Move) {
			if m.Failure != nil {
				failures = append(failures, fmt.Sprintf("%s, player %s: %v", m.Ladder.Board, who(m.Profile), m.Failure))
			}
			family, ranks := g.Families[m.Ladder.Family], fmt.Sprintf("%d -> %d", m.OldRank, m.NewRank)
			if m.Ladder.Held {
				ranks = "held"
			}
			if m.OldScore != m.NewScore || m.OldRank != m.NewRank {
				moves = append(moves, []string{m.Ladder.Board, m.Ladder.Period, family.FormatScore(m.OldScore) + " -> " + family.FormatScore(m.NewScore), ranks, who(m.Profile)})
			}
		})
		if err := inv.table("BOARD PERIOD SCORE RANK PLAYER", moves); err != nil {
			return err
		}
		if err != nil {
			return fmt.Errorf("the rescore stopped, and is safe to run again: %w", err)
		}
		if c.DryRun {
			inv.say("Of %d runs read, %d entries would move. This was a dry run; nothing has changed.", runs, len(moves))
		} else {
			inv.say("Of %d runs read, %d entries moved.", runs, len(moves))
		}
		if len(failures) > 0 {
			return fmt.Errorf("the rule cannot score these runs, so they keep their old scores:\n%s", strings.Join(failures, "\n"))
		}
		return nil
	})
}

type driftCommand struct{ oneGame }

func (c driftCommand) Run(inv *invocation) error {
	return c.use(inv, func(a *app.App, g *game.Game) error {
		boards, err := a.Boards.Drift(inv.ctx, g)
		if err != nil {
			return err
		}
		var rows [][]string
		for _, d := range boards {
			format := g.Families[d.Family].FormatScore
			rows = append(rows, []string{d.Board, fmt.Sprint(d.Players), when(d.At), format(d.Claimed), format(d.Scored), format(d.Claimed - d.Scored)})
		}
		if len(rows) == 0 {
			inv.say("No game has claimed a score that differs from its run's.")
		}
		return inv.table("BOARD PLAYERS LATEST CLAIMED SCORED DIFFERENCE", rows)
	})
}

type listHeldCommand struct {
	oneGame
	Runs bool `help:"Show each score's run."`
}

func (c listHeldCommand) Run(inv *invocation) error {
	return c.use(inv, func(a *app.App, g *game.Game) error {
		held, err := a.Boards.Held(inv.ctx, g)
		if err != nil {
			return err
		}
		header, rows := "BOARD PERIOD SCORE TARGET ACHIEVED PLAYER", [][]string{}
		if c.Runs {
			header += " RUN"
		}
		for _, h := range held {
			family, target := g.Families[h.Ladder.Family], "none"
			if score := family.TargetOf(h.Ladder.Board); score != nil {
				target = family.FormatScore(*score)
			}
			row := []string{h.Ladder.Board, h.Ladder.Period, family.FormatScore(h.Entry.Score), target, when(h.Entry.AchievedAt), who(h.Profile)}
			if c.Runs {
				row = append(row, fmt.Sprintf("%#q", h.Entry.Run))
			}
			rows = append(rows, row)
		}
		if len(rows) == 0 {
			inv.say("No score is held.")
		}
		return inv.table(header, rows)
	})
}

// verdict is the options of approve and reject.
type verdict struct {
	oneBoard
	Player string `help:"The player's public id." required:""`
}

type approveCommand struct{ verdict }
type rejectCommand struct{ verdict }

func (c approveCommand) Run(inv *invocation) error { return c.give(inv, true, "Approved") }
func (c rejectCommand) Run(inv *invocation) error  { return c.give(inv, false, "Rejected") }

func (v verdict) give(inv *invocation, approve bool, done string) error {
	return v.use(inv, func(a *app.App, g *game.Game) error {
		held, err := a.Boards.Held(inv.ctx, g)
		if err != nil {
			return err
		}
		held = slices.DeleteFunc(held, func(h board.HeldScore) bool { return h.Ladder.Board != v.Board || h.PublicID != v.Player })
		if len(held) == 0 {
			return fmt.Errorf("player %q has no held score on %q; see `savestone review list`", v.Player, v.Board)
		}
		for _, h := range held {
			if err := a.Boards.Review(inv.ctx, g, h, approve); err != nil {
				return err
			}
			inv.say("%s %s on %s in %s, by %s.", done, g.Families[h.Ladder.Family].FormatScore(h.Entry.Score), h.Ladder.Board, h.Ladder.Period, who(h.Profile))
		}
		return nil
	})
}
