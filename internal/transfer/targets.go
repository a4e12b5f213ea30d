package transfer

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/savestone/savestone/internal/catalog"
	"github.com/savestone/savestone/internal/fault"
	"github.com/savestone/savestone/internal/game"
	"github.com/savestone/savestone/internal/scoring"
)

// ReadTargets reads a targets file, which is CSV or JSON lines, and lists every mistake with its line.
func ReadTargets(g *game.Game, fileName string, text []byte) ([]catalog.BoardTarget, error) {
	var targets []catalog.BoardTarget
	seen := map[string]bool{}
	add := func(fields map[string]string) error {
		target, err := readTarget(g, fields)
		switch {
		case err != nil:
			return err
		case seen[target.Board]:
			return fmt.Errorf("%s is listed twice; keep one", target.Board)
		case len(targets) == game.MaxTargets:
			return fmt.Errorf("a game has at most %d targets", game.MaxTargets)
		}
		targets, seen[target.Board] = append(targets, target), true
		return nil
	}
	read := eachCSVTarget
	if start := bytes.TrimSpace(text); len(start) > 0 && (start[0] == '{' || start[0] == '[') {
		read = eachJSONTarget
	}
	if err := read(fileName, text, add); err != nil {
		return nil, err
	}
	if len(targets) == 0 {
		return nil, fmt.Errorf("%s lists no boards", fileName)
	}
	return targets, nil
}

func eachCSVTarget(fileName string, text []byte, add func(map[string]string) error) error {
	s, err := openSheet(fileName, text, "board")
	if err != nil {
		return err
	}
	if err := s.checkColumnsAreSingle(slices.DeleteFunc(slices.Clone(s.columns), func(column string) bool { return column == "" })); err != nil {
		return err
	}
	return s.each(func(cell row) error {
		fields := map[string]string{}
		for i, column := range s.columns {
			if fields[s.header[i]] = cell(column); dottedThousands.MatchString(cell(column)) && s.reader.Comma == ';' {
				return errDottedThousands(cell(column))
			}
		}
		return add(fields)
	})
}

func eachJSONTarget(fileName string, text []byte, add func(map[string]string) error) error {
	var found mistakes
	err := eachJSONValue(fileName, bytes.NewReader(text), func(line int, value jsontext.Value) error {
		var object map[string]jsontext.Value
		if err := decodeLine(value, &object, `{"board": "stage.1", "target": 9000}`); err != nil {
			return found.add(fileName, line, err)
		}
		fields := map[string]string{}
		for name, raw := range object {
			var text string
			if json.Unmarshal(raw, &text) != nil {
				text = string(raw)
			}
			fields[name] = text
		}
		return found.add(fileName, line, add(fields))
	})
	return errors.Join(append(found, err)...)
}

// readTarget takes every field that it does not know, and that has a number, as a constant.
func readTarget(g *game.Game, fields map[string]string) (catalog.BoardTarget, error) {
	take := func(wanted string) (value string) {
		for name := range fields {
			if strings.EqualFold(name, wanted) {
				value += fields[name]
				delete(fields, name)
			}
		}
		return value
	}
	board, score, run, constants := take("board"), take("target"), take("run"), take("constants")
	family, err := g.FamilyOf(board)
	if err != nil {
		return catalog.BoardTarget{}, err
	}
	target := catalog.BoardTarget{Family: family.Name, Board: board}
	if score != "" {
		if err := checkSpreadsheetNumber(score, family); err != nil {
			return target, err
		}
		if _, err := family.ParseScore(score); err != nil {
			return target, fmt.Errorf("the target cannot be used: %w", err)
		}
		value, _ := scoring.Number([]byte(score))
		target.Score = &value
	}
	if run != "" {
		if target.Reference, err = scoring.ParseRun([]byte(run)); err != nil {
			return target, err
		}
	}
	var listed map[string]jsontext.Value
	if constants != "" && json.Unmarshal([]byte(constants), &listed) != nil {
		return target, errors.New(`constants must be an object such as {"expected_actions": 12}`)
	}
	for name, raw := range listed {
		fields[name] = string(raw)
	}
	target.Constants, err = readConstants(family, fields)
	return target, err
}

func readConstants(family *game.Family, fields map[string]string) (map[string]float64, error) {
	var needed []string
	if family.Scoring != nil {
		needed = family.Scoring.Formula.Names
	}
	constants := map[string]float64{}
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		name := strings.Join(strings.Fields(field), "_")
		i := slices.IndexFunc(needed, func(n string) bool { return strings.EqualFold(n, name) })
		if i >= 0 && !slices.Contains(needed, name) {
			name = needed[i]
		}
		switch value, isNumber := scoring.Number([]byte(fields[field])); {
		case strings.HasPrefix(fields[field], "{") || strings.HasPrefix(fields[field], "["):
			return nil, fmt.Errorf("%s would be ignored; put a reference run, whole, under \"run\", or remove the field", fault.Quote(field))
		case !scoring.IsName(name) || fields[field] == "":
		case isNumber:
			constants[name] = value
		case i >= 0:
			return nil, fmt.Errorf("the constant %s is %s; write a number like 30 or 0.5", name, fault.Quote(fields[field]))
		}
	}
	if len(constants) > game.MaxConstants {
		return nil, fmt.Errorf("a board has at most %d constants", game.MaxConstants)
	}
	return constants, nil
}
