package game

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/savestone/savestone/internal/fault"
)

func parse(t *testing.T, boards string) *Game {
	t.Helper()
	g, err := Parse("game.toml", []byte("id = \"g\"\n"+boards))
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func TestMistakesAreReportedWithTheirLine(t *testing.T) {
	for _, c := range []struct {
		text  string
		line  int
		cause string
	}{
		{"[boards.a]\nordr = \"asc\"", 3, `unknown key "ordr"`},
		{"[boards.a]\n\norder = \"up\"", 4, `"desc", "asc"`},
		{"[boards.a]\norder = asc", 3, ""},
		{"[boards.a]\n[boards.a]", 3, "already"},
		{"[boards.a]\nkeep = \"sum\"\nkeep = \"best\"", 4, "already"},
		{"[boards.a]\ndecimals = \"3\"", 3, "whole number"},
		{"[boards.a]\ndecimals = 10", 3, "from 0 to 9"},
		{"[boards.a]\nmin_score = 1.5", 3, "whole number"},
		{"[boards.a]\nmin_score = nan", 3, "not a number"},
		{"[boards.a]\nmin_score = 5\nmax_score = 1", 4, "under min_score"},
		{"[boards.a]\nreset = \"daily\"\ntimezone = \"Paris\"", 4, "IANA"},
		{"[boards.a]\nreset = \"daily\"\ntimezone = \"Local\"", 4, "IANA"},
		{"[boards.a]\ntimezone = \"UTC\"", 3, "never resets"},
		{"[boards.\"a b\"]", 2, "board name"},
		{"[boards.a.b]", 2, `unknown key "b"`},
		{"[board.a]", 2, `unknown key "board"`},
		{"[boards.a]\ndimensions = [\n{ name = \"x\" },\n{ name = \"y\", min = 1 },\n]", 5, "half a range"},
		{"[boards.a]\ndimensions = [\n{ name = \"x\" },\n{ min = 1, max = 2 },\n]", 5, "name is missing"},
		{"[boards.a]\ndimensions = [\n{ name = \"x\", values = [\"a.b\"] },\n]", 4, "letters, digits"},
		{"[[boards.a.dimensions]]\nname = \"x\"\n[[boards.a.dimensions]]\nname = \"x\"", 5, "two dimensions"},
		{"[saves]\nquota_bytes = 100", 3, "both sides"},
	} {
		_, err := Parse("game.toml", []byte("id = \"g\"\n"+c.text))
		if prefix := fmt.Sprintf("game.toml, line %d: ", c.line); err == nil || !strings.HasPrefix(err.Error(), prefix) || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%q: got %v, want line %d and %q", c.text, err, c.line, c.cause)
		}
	}
}

func TestBoardNames(t *testing.T) {
	g := parse(t, `[boards.one]
		[boards.stage]
		dimensions = [{ name = "n", min = 1, max = 12 }, { name = "mode", values = ["a", "b"] }]
		[boards.club]
		dimensions = [{ name = "community" }]`)
	for _, board := range []string{"one", "stage.1.a", "stage.12.b", "club.r_Godot-4"} {
		if _, err := g.FamilyOf(board); err != nil {
			t.Errorf("%s: %v", board, err)
		}
	}
	for _, board := range []string{"", "two", "one.", "one.1", "stage", "stage.1", "stage.0.a", "stage.13.a", "stage.01.a", "stage.+1.a", "stage.1.c", "club.", "club.a b", "club.a.b"} {
		if _, err := g.FamilyOf(board); !fault.Is(err, fault.BoardUnknown) {
			t.Errorf("%q: %v", board, err)
		}
	}
}

func moment(t *testing.T, text string) time.Time {
	t.Helper()
	parsed, err := time.Parse(time.RFC3339, text)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestPeriodsTileTimeAcrossClockChanges(t *testing.T) {
	// Santiago and Havana skip midnight, Havana and Amman repeat it, and Lord Howe shifts by half an hour.
	for _, zone := range []string{"Europe/Paris", "America/Santiago", "America/Havana", "Asia/Amman", "Asia/Beirut", "Australia/Lord_Howe"} {
		for _, reset := range []Reset{Daily, Weekly, Monthly} {
			f := parse(t, fmt.Sprintf("[boards.a]\nreset = %q\ntimezone = %q", reset, zone)).Families["a"]
			end := moment(t, "2022-02-01T00:00:00Z")
			for period := f.PeriodAt(moment(t, "2020-12-01T00:00:00Z")); period.End.Before(end); {
				next := f.PeriodAt(period.End)
				if last := f.PeriodAt(period.End.Add(-time.Millisecond)); last.ID != period.ID || next.ID <= period.ID || !next.Start.Equal(period.End) {
					t.Fatalf("%s %s: %v is followed by %v", zone, reset, period, next)
				}
				if !f.HasBegun(next.ID, next.Start) || f.HasBegun(next.ID, period.Start) {
					t.Fatalf("%s %s: HasBegun is wrong about %v", zone, reset, next)
				}
				period = next
			}
		}
	}
}

func TestSeasonsSplitPeriods(t *testing.T) {
	g := parse(t, "[boards.all]\n[boards.week]\nreset = \"weekly\"\ntimezone = \"Europe/Paris\"")
	for _, f := range g.Families {
		f.Seasons = []time.Time{moment(t, "2026-03-11T12:00:00Z")}
	}
	for _, c := range [][3]string{
		{"all", "2001-01-01T00:00:00Z", "s1"},
		{"all", "2026-03-11T12:00:00Z", "s2"},
		{"week", "2026-03-08T22:59:59Z", "2026-W10"},
		{"week", "2026-03-08T23:00:00Z", "2026-W11"},
		{"week", "2026-03-11T12:00:00Z", "2026-W11-s2"},
		{"week", "2026-03-16T12:00:00Z", "2026-W12"},
		{"week", "2027-01-01T12:00:00Z", "2026-W53"},
	} {
		f, at := g.Families[c[0]], moment(t, c[1])
		if got := f.PeriodAt(at).ID; got != c[2] || !f.HasBegun(got, at) {
			t.Errorf("%s at %s is in %s, want %s", c[0], c[1], got, c[2])
		}
	}
	for _, id := range []string{"", "s1", "2026-W11-s3", "2026-W60", "2026-03", "last"} {
		if g.Families["week"].HasBegun(id, moment(t, "2030-01-01T00:00:00Z")) {
			t.Errorf("%q passes as a week", id)
		}
	}
}

func TestDiff(t *testing.T) {
	stored := parse(t, `[boards.gone]
		[boards.lap]
		[boards.renamed]
		dimensions = [{ name = "a", min = 1, max = 2 }]
		[boards.swapped]
		dimensions = [{ name = "a" }, { name = "b" }]`)
	next := parse(t, `[boards.fresh]
		[boards.lap]
		order = "asc"
		max_score = 9
		[boards.renamed]
		dimensions = [{ name = "b", min = 1, max = 3 }]
		[boards.swapped]
		dimensions = [{ name = "b" }, { name = "a" }]`)
	want := []Change{
		{"fresh", "add board fresh", false, false},
		{"lap", "change board lap: order from desc to asc", true, false},
		{"lap", "change board lap: max_score from none to 9", false, false},
		{"renamed", "change board renamed: dimensions from renamed.{a} to renamed.{b}", false, false},
		{"renamed", "change board renamed: dimension b from (1 to 2) to (1 to 3)", false, false},
		{"swapped", "change board swapped: dimensions from swapped.{a}.{b} to swapped.{b}.{a}", true, false},
		{"gone", "hide board gone (its scores are kept)", false, false},
	}
	if got := Diff(stored, next); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
	if got := Diff(next, next); len(got) > 0 {
		t.Errorf("a game differs from itself: %v", got)
	}
}
