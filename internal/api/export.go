package api

import (
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/savestone/savestone/internal/board"
	"github.com/savestone/savestone/internal/save"
)

const exportFormat = 1

type exportJSON struct {
	Format int    `json:"format"`
	Game   string `json:"game"`
	meJSON
	CreatedAt *int64                  `json:"created_at"`
	Devices   []deviceJSON            `json:"devices"`
	Scores    []holdingJSON           `json:"scores"`
	Drift     []driftJSON             `json:"drift"`
	Saves     []slotJSON              `json:"saves"`
	Files     map[string]lazy[[]byte] `json:"files"`
}

type holdingJSON struct {
	Board      string               `json:"board"`
	Period     string               `json:"period"`
	Score      jsontext.Value       `json:"score"`
	AchievedAt int64                `json:"achieved_at"`
	Meta       jsontext.Value       `json:"meta,omitzero"`
	IDs        []string             `json:"ids"`
	Held       bool                 `json:"held"`
	Run        lazy[jsontext.Value] `json:"run"`
}

type driftJSON struct {
	Board   string         `json:"board"`
	Claimed jsontext.Value `json:"claimed"`
	Scored  jsontext.Value `json:"scored"`
	At      int64          `json:"at"`
}

// lazy fetches a save or a run only as it is written, so an export holds one at a time.
type lazy[T ~[]byte] struct{ fetch func() ([]byte, error) }

func (l lazy[T]) MarshalJSONTo(encoder *jsontext.Encoder) error {
	content, err := l.fetch()
	if err != nil {
		return err
	}
	return json.MarshalEncode(encoder, T(content))
}

func getExport(c *call) (any, error) {
	e, err := c.Accounts.Export(c.r.Context(), c.caller)
	if err != nil {
		return nil, err
	}
	reply := exportJSON{
		Format: exportFormat, Game: e.Game.ID, meJSON: meToJSON(e.Player), CreatedAt: orNull(e.Player.CreatedAt),
		Devices: mapped(e.Devices, c.deviceToJSON),
		Scores: mapped(e.Scores, func(h board.Holding) holdingJSON {
			score := scoreToJSON(e.Game.Families[h.Ladder.Family], h.Entry.Score)
			run := lazy[jsontext.Value]{func() ([]byte, error) { return e.Run(h.Entry) }}
			ids := mapped(h.Receipts, func(r board.Receipt) string { return r.ID })
			return holdingJSON{h.Ladder.Board, h.Ladder.Period, score, h.Entry.AchievedAt, h.Entry.Meta, ids, h.Ladder.Held, run}
		}),
		Drift: mapped(e.Drift, func(d board.Drift) driftJSON {
			family := e.Game.Families[d.Family]
			return driftJSON{d.Board, scoreToJSON(family, d.Claimed), scoreToJSON(family, d.Scored), d.At}
		}),
		Saves: mapped(e.Slots, slotToJSON),
		Files: map[string]lazy[[]byte]{},
	}
	var bytes int64
	for _, slot := range e.Slots {
		for _, revision := range append([]save.Revision{*slot.Current}, slot.History...) {
			if !revision.Deleted() {
				reply.Files[revision.Hash] = lazy[[]byte]{func() ([]byte, error) { return e.Content(revision) }}
				bytes += revision.Size
			}
		}
	}
	c.allowTimeFor(bytes)
	return streamer(func(w http.ResponseWriter) error {
		w.Header()["Content-Type"] = jsonType
		return json.MarshalWrite(w, reply, json.Deterministic(true))
	}), nil
}
