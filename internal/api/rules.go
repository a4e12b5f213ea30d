package api

import (
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/savestone/savestone/internal/game"
	"github.com/savestone/savestone/internal/scoring"
)

// rulesFormat versions the document, since SDKs keep it on disk.
const rulesFormat = 1

type rulesJSON struct {
	Format int                   `json:"format"`
	Game   string                `json:"game"`
	Name   string                `json:"name"`
	Now    int64                 `json:"now"`
	Saves  game.SaveLimits       `json:"saves"`
	Boards map[string]familyJSON `json:"boards"`
}

type familyJSON struct {
	Order      game.Order            `json:"order"`
	Keep       game.Keep             `json:"keep"`
	Decimals   int                   `json:"decimals"`
	MinScore   jsontext.Value        `json:"min_score"`
	MaxScore   jsontext.Value        `json:"max_score"`
	Reset      game.Reset            `json:"reset"`
	Timezone   game.Zone             `json:"timezone"`
	GraceHours int64                 `json:"grace_hours"`
	Period     string                `json:"period"`
	Starts     *int64                `json:"period_starts_at"`
	Ends       *int64                `json:"period_ends_at"`
	Dimensions []game.Dimension      `json:"dimensions"`
	Scoring    *scoringJSON          `json:"scoring"`
	Targets    map[string]targetJSON `json:"targets"`
}

type scoringJSON struct {
	scoring.Rule
	Tree scoring.Node `json:"tree"`
}

type targetJSON struct {
	Target    jsontext.Value     `json:"target"`
	Constants map[string]float64 `json:"constants"`
}

// Rules returns the reply of GET /rules, for a game to bundle.
func Rules(g *game.Game, now time.Time) ([]byte, error) {
	return json.Marshal(rulesToJSON(g, now), json.Deterministic(true), jsontext.WithIndent("  "))
}

func getRules(c *call) (any, error) { return rulesToJSON(c.caller.Game, c.Now()), nil }

func rulesToJSON(g *game.Game, now time.Time) rulesJSON {
	rules := rulesJSON{rulesFormat, g.ID, g.Name, now.UnixMilli(), g.Saves, map[string]familyJSON{}}
	for name, f := range g.Families {
		if f.Hidden {
			continue
		}
		period := f.PeriodAt(now)
		family := familyJSON{
			f.Order, f.Keep, f.Decimals, optionalScore(f, f.MinScore), optionalScore(f, f.MaxScore), f.Reset, f.Timezone, f.GraceHours,
			period.ID, optionalTime(period.Start), optionalTime(period.End), f.Dimensions, nil, map[string]targetJSON{},
		}
		if f.Scoring != nil {
			family.Scoring = &scoringJSON{*f.Scoring, f.Scoring.Formula.Tree}
		}
		for board, target := range f.Targets {
			if !g.Hides(board) {
				family.Targets[board] = targetJSON{optionalScore(f, f.TargetOf(board)), target.Constants}
			}
		}
		rules.Boards[name] = family
	}
	return rules
}

func optionalScore(family *game.Family, score *int64) jsontext.Value {
	if score == nil {
		return nil
	}
	return scoreToJSON(family, *score)
}

func optionalTime(moment time.Time) *int64 {
	if moment.IsZero() {
		return nil
	}
	return new(moment.UnixMilli())
}
