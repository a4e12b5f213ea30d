package api

import (
	"context"

	"github.com/savestone/savestone/internal/account"
	"github.com/savestone/savestone/internal/phrase"
	"github.com/savestone/savestone/internal/player"
)

type meJSON struct {
	Player       *string  `json:"player"`
	Name         *string  `json:"name"`
	HasPhrase    bool     `json:"has_phrase"`
	Entitlements []string `json:"entitlements"`
}

func meToJSON(me player.Player) meJSON {
	return meJSON{Player: orNull(me.PublicID), Name: orNull(me.Name), HasPhrase: me.PhraseHash != nil, Entitlements: me.Entitlements}
}

func replyWithMe(me player.Player, err error) (any, error) { return meToJSON(me), err }

func getMe(c *call) (any, error) { return replyWithMe(c.Players.Me(c.r.Context(), c.caller)) }

func putName(c *call) (any, error) {
	var request struct {
		Name *string `json:"name"`
	}
	if err := c.readJSON(maxSmallBody, &request); err != nil {
		return nil, err
	}
	if request.Name == nil {
		return nil, errMissing("name")
	}
	return replyWithMe(c.Players.SetName(c.r.Context(), c.caller, *request.Name))
}

func postEntitlement(c *call) (any, error) {
	var request struct {
		Key *string `json:"key"`
	}
	if err := c.readJSON(maxSmallBody, &request); err != nil {
		return nil, err
	}
	if request.Key == nil {
		return nil, errMissing("key")
	}
	return replyWithMe(c.Supporters.Redeem(c.r.Context(), c.caller, *request.Key))
}

type phraseRequest struct {
	Phrase   *string `json:"phrase"`
	Replaces string  `json:"replaces"`
}

func (c *call) readPhrase() (request phraseRequest, err error) {
	if err = c.readJSON(maxSmallBody, &request); err == nil && request.Phrase == nil {
		err = errMissing("phrase")
	}
	return request, err
}

// readConfirmation reads the phrase that only a player who has one must send.
func (c *call) readConfirmation() (string, error) {
	var request struct {
		Phrase string `json:"phrase"`
	}
	err := c.readJSON(maxSmallBody, &request)
	return request.Phrase, err
}

func postPhrase(*call) (any, error) { return map[string]string{"phrase": phrase.New()}, nil }

func putPhrase(c *call) (any, error) {
	request, err := c.readPhrase()
	if err != nil {
		return nil, err
	}
	return replyWithMe(c.Players.SetPhrase(c.r.Context(), c.caller, *request.Phrase, request.Replaces))
}

func postPreview(c *call) (any, error)  { return c.recovery(c.Accounts.Preview) }
func postRecovery(c *call) (any, error) { return c.recovery(c.Accounts.Recover) }

func (c *call) recovery(step func(context.Context, player.Caller, string) (account.Summary, error)) (any, error) {
	request, err := c.readPhrase()
	if err != nil {
		return nil, err
	}
	summary, err := step(c.r.Context(), c.caller, *request.Phrase)
	return struct {
		Player       string        `json:"player"`
		Name         *string       `json:"name"`
		Entitlements []string      `json:"entitlements"`
		Saves        []currentJSON `json:"saves"`
	}{summary.PublicID, orNull(summary.Name), summary.Entitlements, mapped(summary.Saves, currentToJSON)}, err
}

func deleteMe(c *call) (any, error) {
	typed, err := c.readConfirmation()
	if err != nil {
		return nil, err
	}
	return map[string]bool{"erased": true}, c.Accounts.Erase(c.r.Context(), c.caller, typed)
}

type deviceJSON struct {
	ID      string `json:"id"`
	AddedAt int64  `json:"added_at"`
	Current bool   `json:"current"`
}

func (c *call) deviceToJSON(device player.Device) deviceJSON {
	return deviceJSON{device.Key.DeviceID(), device.AddedAt, device.Key == c.caller.Key.Hash}
}

func (c *call) replyWithDevices(devices []player.Device, err error) (any, error) {
	return map[string]any{"devices": mapped(devices, c.deviceToJSON)}, err
}

func getDevices(c *call) (any, error) {
	return c.replyWithDevices(c.Players.Devices(c.r.Context(), c.caller))
}

func deleteDevice(c *call) (any, error) {
	typed, err := c.readConfirmation()
	if err != nil {
		return nil, err
	}
	return c.replyWithDevices(c.Players.Revoke(c.r.Context(), c.caller, c.r.PathValue("device"), typed))
}
