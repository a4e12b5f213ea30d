package game

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/savestone/savestone/internal/scoring"
)

// Change is one difference between a stored game and its file.
type Change struct {
	Family string
	Text   string
	// Reinterprets is true where scores stored before the change would mean something else after it.
	Reinterprets bool
	// Rescores is true where a kept run may now be worth another score.
	Rescores bool
}

// Diff lists what applying next would change. stored is nil for a new game.
func Diff(stored, next *Game) []Change {
	var changes []Change
	if stored == nil {
		changes = append(changes, Change{Text: fmt.Sprintf("add game %s (%q)", next.ID, next.Name)})
		stored = &Game{}
	} else {
		changes = diffSettings("", "game "+next.ID, stored.settings(), next.settings())
	}
	for _, name := range slices.Sorted(maps.Keys(next.Families)) {
		changes = append(changes, diffFamily(stored.Families[name], next.Families[name])...)
	}
	for _, name := range slices.Sorted(maps.Keys(stored.Families)) {
		if next.Families[name] == nil && !stored.Families[name].Hidden {
			changes = append(changes, Change{Family: name, Text: fmt.Sprintf("hide board %s (its scores are kept)", name)})
		}
	}
	return changes
}

func diffFamily(stored, next *Family) []Change {
	if stored == nil {
		return []Change{{Family: next.Name, Text: "add board " + next.Pattern()}}
	}
	var changes []Change
	if stored.Hidden {
		changes = append(changes, Change{Family: next.Name, Text: fmt.Sprintf("show board %s again", next.Name)})
	}
	if stored.Pattern() != next.Pattern() {
		changes = append(changes, Change{
			Family:       next.Name,
			Text:         fmt.Sprintf("change board %s: dimensions from %s to %s", next.Name, stored.Pattern(), next.Pattern()),
			Reinterprets: movesDimensions(stored.Dimensions, next.Dimensions),
		})
	}
	return append(changes, diffSettings(next.Name, "board "+next.Name, stored.settings(), next.settings())...)
}

// movesDimensions tells a change of number or order from a harmless rename.
func movesDimensions(stored, next []Dimension) bool {
	for i, dimension := range stored {
		if at := slices.IndexFunc(next, func(d Dimension) bool { return d.Name == dimension.Name }); at >= 0 && at != i {
			return true
		}
	}
	return len(stored) != len(next)
}

type setting struct {
	key, value             string
	reinterprets, rescores bool
}

func diffSettings(family, subject string, stored, next []setting) []Change {
	var changes []Change
	for i := range min(len(stored), len(next)) {
		if stored[i].value != next[i].value {
			text := fmt.Sprintf("change %s: %s from %s to %s", subject, next[i].key, stored[i].value, next[i].value)
			changes = append(changes, Change{Family: family, Text: text, Reinterprets: next[i].reinterprets, Rescores: next[i].rescores})
		}
	}
	return changes
}

func (g *Game) settings() []setting {
	return []setting{
		{key: "name", value: strconv.Quote(g.Name)},
		{key: "saves.max_bytes", value: fmt.Sprint(g.Saves.MaxBytes)},
		{key: "saves.max_slots", value: fmt.Sprint(g.Saves.MaxSlots)},
		{key: "saves.quota_bytes", value: fmt.Sprint(g.Saves.QuotaBytes)},
	}
}

func (f *Family) settings() []setting {
	bound := func(score *int64) string {
		if score == nil {
			return "none"
		}
		return f.FormatScore(*score)
	}
	settings := []setting{
		{key: "order", value: string(f.Order), reinterprets: true},
		{key: "keep", value: string(f.Keep), reinterprets: true},
		{key: "decimals", value: fmt.Sprint(f.Decimals), reinterprets: true},
		{key: "min_score", value: bound(f.MinScore)},
		{key: "max_score", value: bound(f.MaxScore)},
		{key: "reset", value: string(f.Reset)},
		{key: "timezone", value: f.Timezone.String()},
		{key: "grace_hours", value: fmt.Sprint(f.GraceHours)},
		{key: "max_boards", value: fmt.Sprint(f.MaxBoards)},
		{key: "hold_margin", value: bound(f.HoldMargin)},
	}
	rule := cmp.Or(f.Scoring, &scoring.Rule{})
	settings = append(settings,
		setting{key: "scoring.formula", value: strconv.Quote(rule.Formula.String()), rescores: true},
		setting{key: "scoring.merge", value: fmt.Sprintf("%q", rule.Merge), rescores: true},
		setting{key: "scoring.free", value: fmt.Sprintf("%q", rule.Free), rescores: true},
		setting{key: "scoring.restart", value: fmt.Sprintf("%q", rule.Restart), rescores: true},
		setting{key: "scoring.constants", value: strings.TrimPrefix(fmt.Sprint(rule.Constants), "map"), rescores: true},
		setting{key: "scoring.require_run", value: fmt.Sprint(rule.RequireRun)},
	)
	for _, dimension := range f.Dimensions {
		settings = append(settings, setting{key: "dimension " + dimension.Name, value: "(" + strings.Replace(dimension.rule(), wordRule, "open", 1) + ")"})
	}
	return settings
}
