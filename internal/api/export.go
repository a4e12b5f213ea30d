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
	CreatedAt *int64              `json:"created_at"`
	Devices   []deviceJSON        `json:"devices"`
	Scores    []holdingJSON       `json:"scores"`
	Saves     []slotJSON          `json:"saves"`
	Files     map[string]lazyFile `json:"files"`
}

type holdingJSON struct {
	Board      string         `json:"board"`
	Period     string         `json:"period"`
	Score      jsontext.Value `json:"score"`
	AchievedAt int64          `json:"achieved_at"`
	Meta       jsontext.Value `json:"meta,omitzero"`
	IDs        []string       `json:"ids"`
}

// lazyFile fetches a save only as it is written, so an export holds one at a time.
type lazyFile struct{ fetch func() ([]byte, error) }

func (f lazyFile) MarshalJSONTo(encoder *jsontext.Encoder) error {
	content, err := f.fetch()
	if err != nil {
		return err
	}
	return json.MarshalEncode(encoder, content)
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
			return holdingJSON{h.Ladder.Board, h.Ladder.Period, score, h.Entry.AchievedAt, h.Entry.Meta, h.ScoreIDs}
		}),
		Saves: mapped(e.Slots, slotToJSON),
		Files: map[string]lazyFile{},
	}
	var bytes int64
	for _, slot := range e.Slots {
		for _, revision := range append([]save.Revision{*slot.Current}, slot.History...) {
			if !revision.Deleted() {
				reply.Files[revision.Hash] = lazyFile{func() ([]byte, error) { return e.Content(revision) }}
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
