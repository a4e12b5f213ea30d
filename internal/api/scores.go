package api

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/savestone/savestone/internal/board"
	"github.com/savestone/savestone/internal/fault"
	"github.com/savestone/savestone/internal/game"
	"github.com/savestone/savestone/internal/scoring"
)

const maxScoresBody = 4 << 20

// batch reads its items one at a time, so that an overlong batch is refused
// early and an unreadable item costs only itself.
type batch []board.Submission

// The whole body is read loosely, and each item strictly.
var loosely = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

func (b *batch) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	opening, err := decoder.ReadToken()
	if err != nil {
		return err
	}
	if opening.Kind() != '[' || *b != nil {
		return fault.New(fault.BadRequest, `"scores" must be one list, such as [{"board": "arcade", "score": 100}]`)
	}
	*b = batch{}
	for decoder.PeekKind() != ']' {
		if len(*b) == board.MaxBatch {
			return fault.New(fault.TooLarge, "a batch has at most %d scores; send the rest in another", board.MaxBatch)
		}
		raw, err := decoder.ReadValue()
		if err != nil {
			return err
		}
		submission, err := readSubmission(raw)
		submission.Unreadable = err
		*b = append(*b, submission)
	}
	_, err = decoder.ReadToken()
	return err
}

func readSubmission(raw jsontext.Value) (board.Submission, error) {
	var item struct {
		Board      string         `json:"board"`
		Score      jsontext.Value `json:"score"`
		ID         string         `json:"id"`
		AchievedAt jsontext.Value `json:"achieved_at"`
		Meta       jsontext.Value `json:"meta"`
		Run        jsontext.Value `json:"run"`
	}
	err := json.Unmarshal(raw, &item)
	submission := board.Submission{Board: item.Board, Score: numberText(item.Score), ID: item.ID}
	switch {
	case err != nil:
		return submission, explainRead(err)
	case item.Board == "":
		return submission, errMissing("board")
	case isAbsent(item.Score) && isAbsent(item.Run):
		return submission, errMissing("score")
	case isAbsent(item.Score):
		submission.Score = ""
	}
	if !isAbsent(item.Run) {
		if submission.Run, err = scoring.ParseRun(item.Run); err != nil {
			return submission, err
		}
	}
	if !isAbsent(item.AchievedAt) {
		achievedAt, err := parseInteger("achieved_at", numberText(item.AchievedAt))
		if err != nil {
			return submission, err
		}
		submission.AchievedAt = &achievedAt
	}
	if !isAbsent(item.Meta) {
		err = explainRead(item.Meta.Compact())
		submission.Meta = item.Meta
	}
	return submission, err
}

type resultJSON struct {
	Board  string         `json:"board"`
	Period *string        `json:"period"`
	Status board.Status   `json:"status"`
	Score  jsontext.Value `json:"score"`
	Rank   *int           `json:"rank"`
	Tied   *int           `json:"tied"`
	Total  *int           `json:"total"`
	Drift  jsontext.Value `json:"drift,omitzero"`
	Error  *errorJSON     `json:"error,omitzero"`
}

func scoreToJSON(family *game.Family, score int64) jsontext.Value {
	return jsontext.Value(family.FormatScore(score))
}

func postScores(c *call) (any, error) {
	var request struct {
		Scores batch `json:"scores"`
	}
	if err := c.readJSON(maxScoresBody, &request, loosely); err != nil {
		return nil, err
	}
	if request.Scores == nil {
		return nil, errMissing("scores")
	}
	results, err := c.Boards.Submit(c.r.Context(), c.caller, request.Scores)
	if err != nil {
		return nil, err
	}
	return struct {
		Results []resultJSON `json:"results"`
	}{mapped(results, c.resultToJSON)}, nil
}

func (c *call) resultToJSON(r board.Result) resultJSON {
	if r.Refusal != nil {
		c.log(r.Refusal, nil, "board", fault.Quote(r.Board))
		return resultJSON{Board: r.Board, Status: r.Status, Error: errorToJSON(r.Refusal)}
	}
	if (r.Drift != 0 || r.Status == board.Held) && c.refusalsLogged.Allow() {
		c.Log.Warn("a score needs a look; run `savestone drift` or `savestone review list`", "game", c.caller.Game.ID, "board", r.Board, "status", r.Status, "drift", r.Family.FormatScore(r.Drift))
	}
	return resultJSON{
		Board: r.Board, Period: &r.Period, Status: r.Status, Score: scoreToJSON(r.Family, r.Score), Rank: &r.Rank, Tied: &r.Tied, Total: &r.Total,
		Drift: optionalScore(r.Family, orNull(r.Drift)),
	}
}
