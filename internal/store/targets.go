package store

import (
	"github.com/go-json-experiment/json"

	"github.com/savestone/savestone/internal/catalog"
	"github.com/savestone/savestone/internal/game"
	"github.com/savestone/savestone/internal/scoring"
)

func (q queries) addTargets(games map[string]*game.Game) error {
	var gameID, familyName, board string
	var score *float64
	var constants []byte
	return q.query(`SELECT g.public_id, family, board, target, constants FROM targets t JOIN games g ON g.id = t.game_id`).each(func() error {
		// A family that was added since the games were read comes with the next reading.
		if games[gameID] == nil || games[gameID].Families[familyName] == nil {
			return nil
		}
		target := game.Target{Score: score}
		err := json.Unmarshal(constants, &target.Constants)
		games[gameID].Families[familyName].SetTarget(board, target)
		return err
	}, &gameID, &familyName, &board, &score, &constants)
}

func (q queries) ReferenceRuns(game int64) (map[string]*scoring.Run, error) {
	runs := map[string]*scoring.Run{}
	var board string
	var text []byte
	err := q.query(`SELECT board, reference FROM targets WHERE game_id = ? AND reference IS NOT NULL`, game).each(func() (err error) {
		runs[board], err = scoring.ParseRun(text)
		return err
	}, &board, &text)
	return runs, err
}

func (t *tx) PutTarget(game int64, target catalog.BoardTarget) error {
	constants, err := json.Marshal(target.Constants)
	if err != nil {
		return err
	}
	var reference any
	if target.Reference != nil {
		reference = string(target.Reference.JSON)
	}
	return t.exec(`INSERT INTO targets (game_id, family, board, target, constants, reference) VALUES (?, ?, ?, ?, ?, ?)
		ON CONFLICT (game_id, board) DO UPDATE SET target = excluded.target, constants = excluded.constants, reference = excluded.reference`,
		game, target.Family, target.Board, target.Score, string(constants), reference)
}

func (t *tx) CountTargets(game int64) (int, error) {
	return scalar[int](t.query(`SELECT count(*) FROM targets WHERE game_id = ?`, game))
}
