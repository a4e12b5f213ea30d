package api

import (
	"math"
	"net/http"
	"strconv"

	"github.com/savestone/savestone/internal/fault"
	"github.com/savestone/savestone/internal/save"
)

type revisionJSON struct {
	Version    string   `json:"version"`
	Hash       string   `json:"hash"`
	Size       int64    `json:"size"`
	Deleted    bool     `json:"deleted"`
	SavedAt    *int64   `json:"saved_at"`
	ReceivedAt int64    `json:"received_at"`
	Progress   *float64 `json:"progress"`
	Summary    *string  `json:"summary"`
}

func revisionToJSON(r save.Revision) *revisionJSON {
	return &revisionJSON{r.Version.String(), r.Hash, r.Size, r.Deleted(), r.SavedAt, r.ReceivedAt, r.Progress, r.Summary}
}

type currentJSON struct {
	Slot    string        `json:"slot"`
	Current *revisionJSON `json:"current"`
}

func currentToJSON(r save.Revision) currentJSON { return currentJSON{r.Slot, revisionToJSON(r)} }

type slotJSON struct {
	currentJSON
	History  []*revisionJSON `json:"history"`
	Descends *bool           `json:"descends,omitzero"`
}

func slotToJSON(slot save.Slot) slotJSON {
	out := slotJSON{currentJSON: currentJSON{Slot: slot.Name}, History: mapped(slot.History, revisionToJSON)}
	if slot.Current != nil {
		out.Current = revisionToJSON(*slot.Current)
	}
	return out
}

func getSaves(c *call) (any, error) {
	revisions, err := c.Saves.List(c.r.Context(), c.caller)
	return map[string]any{"saves": mapped(revisions, currentToJSON)}, err
}

func getSlot(c *call) (any, error) {
	p := c.parameters()
	has := p.version()
	if p.err != nil {
		return nil, p.err
	}
	slot, descends, err := c.Saves.Slot(c.r.Context(), c.caller, c.r.PathValue("slot"), has)
	reply := slotToJSON(slot)
	if has != nil {
		reply.Descends = &descends
	}
	return reply, err
}

func getSaveBytes(c *call) (any, error) {
	content, err := c.Saves.Download(c.r.Context(), c.caller, c.r.PathValue("slot"), c.r.PathValue("hash"))
	c.allowTimeFor(int64(len(content)))
	return streamer(func(w http.ResponseWriter) error {
		w.Header().Set("Content-Type", "application/octet-stream")
		w.Header().Set("Content-Length", strconv.Itoa(len(content)))
		_, _ = w.Write(content) // the length tells the client if this fails
		return nil
	}), err
}

func putSave(c *call) (any, error) {
	upload, err := c.readUpload()
	if err != nil {
		return nil, err
	}
	content, err := c.readBytes(c.caller.Game.Saves.MaxBytes)
	if err != nil {
		return nil, err
	}
	return replyWithOutcome(c.Saves.Put(c.r.Context(), c.caller, upload, content))
}

func deleteSave(c *call) (any, error) {
	upload, err := c.readUpload()
	if err != nil {
		return nil, err
	}
	return replyWithOutcome(c.Saves.Delete(c.r.Context(), c.caller, upload))
}

func replyWithOutcome(outcome save.Outcome, err error) (any, error) {
	return struct {
		Status  save.Status   `json:"status"`
		Current *revisionJSON `json:"current"`
	}{outcome.Status, revisionToJSON(outcome.Current)}, err
}

func (c *call) readUpload() (save.Upload, error) {
	p := c.parameters()
	upload := save.Upload{
		Slot: c.r.PathValue("slot"), Version: p.version(),
		Label: save.Label{SavedAt: p.optionalInteger("saved_at"), Progress: p.progress(), Summary: orNull(p.text("summary"))},
	}
	if upload.Version == nil {
		p.fail(fault.New(fault.BadRequest, "version is missing; add ?version=WRITER:N, where WRITER is this installation's random id and N counts its saves"))
	}
	p.fail(upload.Check())
	return upload, p.err
}

func (p *parameters) version() save.Version {
	text := p.text("version")
	if text == "" {
		return nil
	}
	version, err := save.ParseVersion(text)
	p.fail(err)
	return version
}

func (p *parameters) progress() *float64 {
	text := p.text("progress")
	if text == "" {
		return nil
	}
	progress, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(progress) || math.IsInf(progress, 0) {
		p.fail(fault.New(fault.BadRequest, "progress is %s; give a number that grows as the player gets further", fault.Quote(text)))
	}
	return &progress
}
