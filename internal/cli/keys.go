package cli

import (
	"fmt"
	"strings"

	"github.com/savestone/savestone/internal/app"
	"github.com/savestone/savestone/internal/game"
	"github.com/savestone/savestone/internal/supporter"
	"github.com/savestone/savestone/internal/textfile"
	"github.com/savestone/savestone/internal/transfer"
)

// granting is the options of the commands that add supporter keys.
type granting struct {
	oneGame
	Entitlement string `help:"What the keys grant, such as full-game." required:""`
	MaxPlayers  int    `help:"How many players can redeem one key." default:"3"`
}

func (g granting) grant() supporter.Grant {
	return supporter.Grant{Entitlement: g.Entitlement, MaxPlayers: g.MaxPlayers}
}

type makeKeysCommand struct {
	granting
	Count int `help:"How many keys to make." required:""`
}

func (c makeKeysCommand) Run(inv *invocation) error {
	return c.use(inv, func(a *app.App, g *game.Game) error {
		keys, err := a.Supporters.Make(inv.ctx, g.Row, c.grant(), c.Count)
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintln(inv.out, strings.Join(keys, "\n")); err != nil {
			return fmt.Errorf("the keys could not all be written out, so make another batch: %w", err)
		}
		return nil
	})
}

type importKeysCommand struct {
	granting
	File string `arg:"" help:"Keys, one on each line; or CSV with a key or hash column, and perhaps redeemed_by."`
}

func (c importKeysCommand) Run(inv *invocation) error {
	text, err := textfile.Read(c.File, transfer.MaxFileBytes)
	if err != nil {
		return err
	}
	keys, err := transfer.ReadKeys(c.File, text)
	if err != nil {
		return fmt.Errorf("nothing was imported:\n%w", err)
	}
	return c.use(inv, func(a *app.App, g *game.Game) error {
		added, err := a.Supporters.Import(inv.ctx, g.Row, c.grant(), keys)
		inv.say("Read %d rows: %d new keys and %d new redemptions.", len(keys), added.Keys, added.Redemptions)
		if added.Players > 0 {
			inv.say("%d ids in redeemed_by were no player's public id or key, and are now the device keys of new players.", added.Players)
		}
		if added.Keys < len(keys) {
			inv.say("Keys that were stored already keep the --max-players that they had.")
		}
		return err
	})
}

type revokeKeysCommand struct {
	oneGame
	Keys []string `arg:"" help:"The keys, or the hashes that they were imported as."`
}

func (c revokeKeysCommand) Run(inv *invocation) error {
	return c.use(inv, func(a *app.App, g *game.Game) error {
		players, err := a.Supporters.Revoke(inv.ctx, g.Row, c.Keys)
		if err == nil {
			inv.say("Revoked %d keys, which %d players had redeemed.", len(c.Keys), players)
		}
		return err
	})
}
