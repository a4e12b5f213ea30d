package cli

import (
	"slices"

	"github.com/savestone/savestone/internal/app"
	"github.com/savestone/savestone/internal/game"
	"github.com/savestone/savestone/internal/textfile"
	"github.com/savestone/savestone/internal/transfer"
)

type applyCommand struct {
	database
	DryRun bool   `help:"Show what would change, and change nothing."`
	File   string `arg:"" help:"The game file."`
}

func (c applyCommand) Run(inv *invocation) error {
	return c.use(inv, func(a *app.App) error {
		_, err := c.apply(inv, a)
		return err
	})
}

func (c applyCommand) apply(inv *invocation, a *app.App) (*game.Game, error) {
	g, err := readTOML(c.File, game.Parse)
	if err != nil {
		return nil, err
	}
	step, ending := a.Games.Apply, "Applied to game %s."
	if c.DryRun {
		step, ending = a.Games.Plan, "This was a dry run; game %s is as it was."
	}
	changes, err := step(inv.ctx, g)
	if err != nil {
		return nil, err
	}
	for _, change := range changes {
		inv.say("%s", change.Text)
	}
	if len(changes) == 0 {
		ending = "No changes; game %s is up to date."
	}
	inv.say(ending, g.ID)
	if c.DryRun || !slices.ContainsFunc(changes, func(change game.Change) bool { return change.Rescores }) {
		return g, nil
	}
	return g, adviseOnScoring(inv, a, g.ID, true)
}

// oneGame is the options of a command that works on a stored game.
type oneGame struct {
	database
	Game string `help:"The game's id." required:""`
}

func (o oneGame) use(inv *invocation, run func(*app.App, *game.Game) error) error {
	return o.database.use(inv, func(a *app.App) error {
		g, err := a.Games.Game(inv.ctx, o.Game)
		if err != nil {
			return err
		}
		return run(a, g)
	})
}

// oneBoard is the options of a command that works on a board.
type oneBoard struct {
	oneGame
	Board string `help:"The board's name." required:""`
}

type seasonCommand struct{ oneBoard }

func (c seasonCommand) Run(inv *invocation) error {
	return c.use(inv, func(a *app.App, _ *game.Game) error {
		ended, started, err := a.Games.StartSeason(inv.ctx, c.Game, c.Board)
		if err == nil {
			inv.say("Board %s is now in period %s. Read the one that ended with ?period=%s.", c.Board, started.ID, ended.ID)
		}
		return err
	})
}

type importCommand struct {
	oneBoard
	File string `arg:"" help:"A CSV file with name and score columns."`
}

func (c importCommand) Run(inv *invocation) error {
	text, err := textfile.Read(c.File, transfer.MaxFileBytes)
	if err != nil {
		return err
	}
	return c.use(inv, func(a *app.App, g *game.Game) error {
		report, err := transfer.ImportCSV(inv.ctx, a.Boards, g, c.Board, c.File, text, a.Now())
		if err == nil {
			inv.say("Read %d rows of %d players into %s: %d stored, %d left an entry as it was.", report.Rows, report.Players, c.Board, report.Stored, report.Rows-report.Stored)
		}
		return err
	})
}
