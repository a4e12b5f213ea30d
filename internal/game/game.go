// Package game is a game's definition: its boards, their periods and what a
// score may be. It does no I/O and reads no clock.
package game

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/savestone/savestone/internal/fault"
	"github.com/savestone/savestone/internal/scoring"
)

// Game is one game's definition. It is never changed once it is shared.
type Game struct {
	// Row is the database's number for the game, and 0 until it is stored.
	Row      int64
	ID       string
	Name     string
	Saves    SaveLimits
	Families map[string]*Family
}

// SaveLimits bounds each player's saves.
type SaveLimits struct {
	MaxBytes   int64 `json:"max_bytes"`
	MaxSlots   int64 `json:"max_slots"`
	QuotaBytes int64 `json:"quota_bytes"`
}

// Order says which way scores get better.
type Order string

// Keep says what a second score does to a player's first.
type Keep string

// The values of Order and Keep.
const (
	Descending Order = "desc"
	Ascending  Order = "asc"

	Best   Keep = "best"
	Latest Keep = "latest"
	Sum    Keep = "sum"
)

// Family is one [boards.NAME] table: a single board or, with dimensions, many
// that share their rules. Its JSON form is what the database stores.
type Family struct {
	Name       string        `json:"-"`
	Order      Order         `json:"order"`
	Keep       Keep          `json:"keep"`
	Decimals   int           `json:"decimals"`
	MinScore   *int64        `json:"min_score,omitzero"`
	MaxScore   *int64        `json:"max_score,omitzero"`
	Reset      Reset         `json:"reset"`
	Timezone   Zone          `json:"timezone"`
	GraceHours int64         `json:"grace_hours"`
	Dimensions []Dimension   `json:"dimensions,omitempty"`
	MaxBoards  int64         `json:"max_boards"`
	Scoring    *scoring.Rule `json:"scoring,omitzero"`
	// HoldMargin is how far beyond its target a score may be without a review.
	HoldMargin *int64 `json:"hold_margin,omitzero"`

	// Hidden is true once the family has been dropped from the game file.
	Hidden bool `json:"-"`
	// Seasons holds, in order, the moments at which a season was started by hand.
	Seasons []time.Time `json:"-"`
	// Targets is by board.
	Targets map[string]Target `json:"-"`
}

// Dimension is one part of a board's name: a range, a list, or else open to any word.
type Dimension struct {
	Name   string   `json:"name"`
	Min    *int64   `json:"min,omitzero"`
	Max    *int64   `json:"max,omitzero"`
	Values []string `json:"values,omitempty"`
}

const wordRule = "1 to 64 letters, digits, - and _"

var word = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

// Family returns a family that the game file has now.
func (g *Game) Family(name string) (*Family, error) {
	family := g.Families[name]
	if family == nil || family.Hidden {
		return nil, fault.New(fault.BoardUnknown, "game %q has no board %s; add it to the game file and run `savestone game apply`", g.ID, fault.Quote(name))
	}
	return family, nil
}

// FamilyOf returns the rules of a board, such as arcade or stage.1.2.challenge.
func (g *Game) FamilyOf(board string) (*Family, error) {
	parts := strings.SplitN(board, ".", maxDimensions+2)
	family, err := g.Family(parts[0])
	if err != nil {
		return nil, err
	}
	if len(parts)-1 != len(family.Dimensions) {
		return nil, fault.New(fault.BoardUnknown, "there is no board %s; write its name as %s", fault.Quote(board), family.Pattern())
	}
	for i, dimension := range family.Dimensions {
		if !dimension.allows(parts[i+1]) {
			return nil, fault.New(fault.BoardUnknown, "there is no board %s; its %s must be %s", fault.Quote(board), dimension.Name, dimension.rule())
		}
	}
	return family, nil
}

// Hides reports whether a board that was stored is outside what the game file has now.
func (g *Game) Hides(board string) bool {
	_, err := g.FamilyOf(board)
	return err != nil
}

// Pattern shows how the family's boards are named, such as stage.{chapter}.{stage}.
func (f *Family) Pattern() string {
	parts := []string{f.Name}
	for _, dimension := range f.Dimensions {
		parts = append(parts, "{"+dimension.Name+"}")
	}
	return strings.Join(parts, ".")
}

// IsOpen reports whether players can bring new boards into being, up to MaxBoards.
func (f *Family) IsOpen() bool {
	return slices.ContainsFunc(f.Dimensions, func(d Dimension) bool { return d.Min == nil && len(d.Values) == 0 })
}

func (d Dimension) allows(value string) bool {
	switch {
	case d.Min != nil:
		n, err := strconv.ParseInt(value, 10, 64)
		return err == nil && n >= *d.Min && n <= *d.Max && strconv.FormatInt(n, 10) == value
	case len(d.Values) > 0:
		return slices.Contains(d.Values, value)
	default:
		return word.MatchString(value)
	}
}

func (d Dimension) rule() string {
	switch {
	case d.Min != nil:
		return fmt.Sprintf("%d to %d", *d.Min, *d.Max)
	case len(d.Values) > 0:
		return strings.Join(d.Values, " or ")
	default:
		return wordRule
	}
}
