package transfer

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"log/slog"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/savestone/savestone/internal/fault"
	"github.com/savestone/savestone/internal/game"
	"github.com/savestone/savestone/internal/scoring"
)

const maxLineBytes = 2 << 20

// eachJSONValue calls visit with each line that is not blank, as soon as it has arrived.
func eachJSONValue(name string, from io.Reader, visit func(line int, value jsontext.Value) error) error {
	lines := bufio.NewScanner(from)
	lines.Buffer(nil, maxLineBytes)
	line := 1
	for ; lines.Scan(); line++ {
		if value := bytes.TrimSpace(lines.Bytes()); len(value) > 0 {
			if err := visit(line, value); err != nil {
				return err
			}
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("%s, line %d: a line is at most %d bytes", name, line, maxLineBytes)
	}
	return lines.Err()
}

// decodeLine explains what is wrong with a line that is not one JSON object of the right shape.
func decodeLine(value jsontext.Value, into any, example string) error {
	err := json.Unmarshal(value, into)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("the JSON is not valid at byte %d (%w); write one whole object on each line, such as %s", syntax.ByteOffset, syntax.Err, example)
	}
	if err != nil {
		return fmt.Errorf("write one object on each line, such as %s", example)
	}
	return nil
}

type scoredLine struct {
	Board   string         `json:"board"`
	Actions *int           `json:"actions,omitzero"`
	Score   jsontext.Value `json:"score,omitzero"`
	Error   *lineError     `json:"error,omitzero"`
}

type lineError struct {
	Code    fault.Code `json:"code"`
	Message string     `json:"message"`
}

// ScoreRuns answers each line of {"board", "run"} with a line of its own, at
// once, so that a solver can keep one process open. It fails at the end if any line did.
func ScoreRuns(g *game.Game, from io.Reader, to io.Writer, log *slog.Logger) error {
	var failed mistakes
	err := eachJSONValue("the input", from, func(line int, value jsontext.Value) error {
		answer, err := scoreLine(g, value, log.With("line", line))
		if err != nil {
			answer.Error = &lineError{fault.BadRequest, err.Error()}
			if refusal := fault.As(err); refusal != nil {
				answer.Error.Code = refusal.Code
			}
			_ = failed.add("the input", line, err) // every line gets its answer, however many fail
		}
		text, err := json.Marshal(answer)
		if err == nil {
			_, err = to.Write(append(text, '\n'))
		}
		return err
	})
	return errors.Join(append(failed, err)...)
}

func scoreLine(g *game.Game, value jsontext.Value, log *slog.Logger) (answer scoredLine, err error) {
	var asked struct {
		Board string         `json:"board"`
		Run   jsontext.Value `json:"run"`
	}
	if err := decodeLine(value, &asked, `{"board": "stage.1", "run": {"actions": []}}`); err != nil {
		return answer, err
	}
	answer.Board = asked.Board
	family, err := g.FamilyOf(asked.Board)
	if err != nil {
		return answer, err
	}
	run, err := scoring.ParseRun(asked.Run)
	if err != nil {
		return answer, err
	}
	actions, score, err := family.ScoreRun(asked.Board, run)
	if err != nil {
		return answer, err
	}
	if typed, meant := family.Scoring.Misspelt(run); typed != "" {
		log.Warn("an action counts as an ordinary one, because the rule spells its type differently", "type", typed, "rule", meant)
	}
	answer.Actions, answer.Score = &actions, jsontext.Value(family.FormatScore(score))
	return answer, nil
}
