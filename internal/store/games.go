package store

import (
	"time"

	"github.com/go-json-experiment/json"

	"github.com/savestone/savestone/internal/game"
)

// Games reads definitions in one query, so that it never sees half of an apply.
func (q queries) Games() (map[string]*game.Game, error) {
	games := map[string]*game.Game{}
	var (
		g                  game.Game
		limits, definition []byte
		familyName         *string
		hidden             bool
		seasonStart        *int64
	)
	err := q.query(`SELECT g.id, g.public_id, g.name, g.save_limits, f.name, f.definition, coalesce(f.hidden, FALSE), s.started_at
		FROM games g
		LEFT JOIN families f ON f.game_id = g.id
		LEFT JOIN seasons s ON s.game_id = f.game_id AND s.family = f.name
		ORDER BY s.started_at`).each(func() error {
		if games[g.ID] == nil {
			games[g.ID] = &game.Game{Row: g.Row, ID: g.ID, Name: g.Name, Families: map[string]*game.Family{}}
			if err := json.Unmarshal(limits, &games[g.ID].Saves); err != nil {
				return err
			}
		}
		if familyName == nil {
			return nil
		}
		family := games[g.ID].Families[*familyName]
		if family == nil {
			family = &game.Family{Name: *familyName, Hidden: hidden}
			games[g.ID].Families[*familyName] = family
			if err := json.Unmarshal(definition, family); err != nil {
				return err
			}
		}
		if seasonStart != nil {
			family.Seasons = append(family.Seasons, time.UnixMilli(*seasonStart))
		}
		return nil
	}, &g.Row, &g.ID, &g.Name, &limits, &familyName, &definition, &hidden, &seasonStart)
	if err != nil {
		return nil, err
	}
	return games, q.addTargets(games)
}

func (q queries) FamilyHasScores(game int64, family string) (bool, error) {
	return scalar[bool](q.query(`SELECT EXISTS (SELECT 1 FROM boards b
		JOIN ladders l ON l.board_id = b.id JOIN entries e ON e.ladder_id = l.id
		WHERE b.game_id = ? AND b.family = ?)`, game, family))
}

func (t *tx) PutGame(g *game.Game) error {
	limits, err := json.Marshal(g.Saves)
	if err != nil {
		return err
	}
	row, err := t.insert(`INSERT INTO games (public_id, name, save_limits) VALUES (?, ?, ?)
		ON CONFLICT (public_id) DO UPDATE SET name = excluded.name, save_limits = excluded.save_limits
		RETURNING id`, g.ID, g.Name, string(limits))
	if err != nil {
		return err
	}
	if err := t.exec(`UPDATE families SET hidden = TRUE WHERE game_id = ?`, row); err != nil {
		return err
	}
	for name, family := range g.Families {
		definition, err := json.Marshal(family)
		if err != nil {
			return err
		}
		if err := t.exec(`INSERT INTO families (game_id, name, definition, hidden) VALUES (?, ?, ?, FALSE)
			ON CONFLICT (game_id, name) DO UPDATE SET definition = excluded.definition, hidden = FALSE`, row, name, string(definition)); err != nil {
			return err
		}
	}
	return nil
}

func (t *tx) AddSeason(game int64, family string, start time.Time) error {
	return t.exec(`INSERT INTO seasons (game_id, family, started_at) VALUES (?, ?, ?)`, game, family, start.UnixMilli())
}
