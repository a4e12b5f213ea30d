package player

import (
	"context"
	"slices"

	"github.com/savestone/savestone/internal/fault"
)

// A browser that forgets everything each night adds a key a day.
const maxDevices = 10_000

// Devices lists the keys of the caller's player.
func (s *Service) Devices(ctx context.Context, c Caller) ([]Device, error) {
	row, err := s.Find(ctx, c)
	if err != nil {
		return nil, err
	}
	return s.store.Read(ctx).Devices(row)
}

// Revoke shuts one of the caller's devices out for good, and returns those that remain.
func (s *Service) Revoke(ctx context.Context, c Caller, deviceID, typedPhrase string) (remaining []Device, err error) {
	_, err = s.changeMe(ctx, c, func(tx Tx, me *Player) error {
		if err := me.Confirm(typedPhrase, "phrase"); err != nil {
			return err
		}
		devices, err := tx.Devices(me.Row)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(devices, func(d Device) bool { return d.Key.DeviceID() == deviceID })
		if i < 0 {
			return fault.New(fault.DeviceUnknown, "this player has no such device; list them with GET /me/devices")
		}
		if len(devices) == 1 && me.PhraseHash == nil {
			return fault.New(fault.LastDevice, "without this device or a phrase, nobody could reach the player's progress; set a phrase first, or erase the player")
		}
		revoked := Device{Key: devices[i].Key, AddedAt: devices[i].AddedAt}
		remaining = slices.Delete(devices, i, i+1)
		return s.putDevice(tx, c.Game.Row, revoked)
	})
	return remaining, err
}

// MoveKey takes the caller's key from its player, if it has one, and gives it to another.
// A key that moves to player 0 is revoked.
func (s *Service) MoveKey(tx Tx, c Caller, from, to int64) error {
	devices, err := tx.Devices(to)
	if err != nil {
		return err
	}
	if len(devices) >= maxDevices {
		return fault.New(fault.DeviceLimit, "this player has %d devices, which is the limit; revoke one from a device that is signed in", len(devices))
	}
	if from == 0 {
		if err := c.admit(); err != nil {
			return err
		}
	}
	return s.putDevice(tx, c.Game.Row, Device{c.Key.Hash, to, s.now().UnixMilli()})
}

func (s *Service) putDevice(tx Tx, game int64, device Device) error {
	tx.AfterCommit(func() {
		s.keys.Forget(gameKey{game, device.Key})
		s.hub.Wake(device.Key.Topic())
	})
	return tx.PutDevice(game, device)
}
