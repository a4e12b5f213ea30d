package scoring

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/unicode/norm"

	"github.com/savestone/savestone/internal/fault"
)

// The limits of a run.
const (
	MaxRunBytes = 256 << 10
	maxActions  = 10_000
)

// actionsName is what a formula calls the counted total.
const actionsName = "actions"

// Run is what a player or a solver did.
type Run struct {
	// JSON is the whole run, with whatever else the game put in it for a replay.
	JSON    []byte
	actions []action
	stats   map[string]jsontext.Value
}

type action struct{ kind, unit string }

// ParseRun reads {"actions": [{"type", "unit"}], "stats": {}}.
func ParseRun(text []byte) (*Run, error) {
	compact := jsontext.Value(slices.Clone(text))
	if len(text) > 4*MaxRunBytes || compact.Compact() == nil && len(compact) > MaxRunBytes {
		return nil, fault.New(fault.TooLarge, "the run is over the limit of %d bytes; leave out what a replay can work out", MaxRunBytes)
	}
	var fields struct {
		Actions []struct {
			Type string         `json:"type"`
			Unit jsontext.Value `json:"unit"`
		} `json:"actions"`
		Stats map[string]jsontext.Value `json:"stats"`
	}
	if err := json.Unmarshal(compact, &fields); err != nil || fields.Actions == nil {
		return nil, fault.New(fault.RunInvalid, `a run must be JSON like {"actions": [{"type": "move", "unit": "a"}], "stats": {"damage": 12}}`)
	}
	if len(fields.Actions) > maxActions {
		return nil, fault.New(fault.TooLarge, "the run has %d actions, and the limit is %d", len(fields.Actions), maxActions)
	}
	run := &Run{JSON: compact, stats: fields.Stats}
	for i, a := range fields.Actions {
		unit, isUnit := unitName(a.Unit)
		if a.Type == "" || !isUnit {
			return nil, fault.New(fault.RunInvalid, "action %d of the run needs a type that is text, and its unit must be text or a number", i+1)
		}
		run.actions = append(run.actions, action{a.Type, unit})
	}
	return run, nil
}

// unitName makes 7, 7.0 and "7" one unit, since Godot's JSON turns the first into the second.
func unitName(raw jsontext.Value) (unit string, ok bool) {
	if raw.Kind() == '0' {
		value, ok := Number(raw)
		return strconv.FormatFloat(value, 'f', -1, 64), ok
	}
	if len(raw) == 0 {
		return "", true
	}
	err := json.Unmarshal(raw, &unit)
	return unit, err == nil
}

// Number reads a finite decimal number, whether or not it is in quotes.
func Number(raw []byte) (float64, bool) {
	value, err := strconv.ParseFloat(string(bytes.Trim(raw, `"`)), 64)
	return value, err == nil && !math.IsInf(value, 0) && !bytes.ContainsAny(raw, "xXnN_")
}

// Rule is a [boards.NAME.scoring] table. Its JSON form is what the database stores.
type Rule struct {
	Formula Formula `json:"formula"`
	// Merge lists pairs whose second is free when one unit does it straight after the first.
	Merge   [][2]string `json:"merge"`
	Free    []string    `json:"free"`
	Restart []string    `json:"restart"`
	// Constants holds for every board that has no value of its own.
	Constants  map[string]float64 `json:"constants"`
	RequireRun bool               `json:"require_run"`
}

// Count returns what a run's actions cost.
func (r *Rule) Count(run *Run) int {
	count, previous := 0, action{}
	for _, a := range run.actions {
		switch {
		case slices.Contains(r.Restart, a.kind):
			count = 0
		case slices.Contains(r.Free, a.kind):
		case a.unit == previous.unit && slices.Contains(r.Merge, [2]string{previous.kind, a.kind}):
		default:
			count++
		}
		previous = a
	}
	return count
}

// Misspelt finds an action whose type is nearly, but not quite, one that the rule names.
func (r *Rule) Misspelt(run *Run) (typed, meant string) {
	named := slices.Concat(r.Free, r.Restart)
	for _, pair := range r.Merge {
		named = append(named, pair[:]...)
	}
	for _, a := range run.actions {
		if slices.Contains(named, a.kind) {
			continue
		}
		bare := strings.Trim(norm.NFKC.String(a.kind), " .")
		if i := slices.IndexFunc(named, func(kind string) bool { return strings.EqualFold(kind, bare) }); i >= 0 {
			return a.kind, named[i]
		}
	}
	return "", ""
}

// Score returns a run's counted actions and the formula's value for it.
func (r *Rule) Score(run *Run, constants map[string]float64) (actions int, value float64, err error) {
	actions = r.Count(run)
	value, err = r.Formula.Evaluate(func(name string) (float64, error) {
		if name == actionsName {
			return float64(actions), nil
		}
		if constant, found := constants[name]; found {
			return constant, nil
		}
		raw, found := run.stats[name]
		if !found {
			return 0, fault.New(fault.RunInvalid, "the formula needs %q, which is missing from the run's stats and the board's constants", name)
		}
		stat, isNumber := Number(raw)
		if !isNumber {
			return 0, fault.New(fault.RunInvalid, "the stat %q is %s; send a finite number", name, fault.Quote(string(raw)))
		}
		return stat, nil
	})
	if err != nil && fault.As(err) == nil {
		err = fault.New(fault.RunInvalid, "%v; check the run's stats and the board's constants", err)
	}
	return actions, value, err
}
