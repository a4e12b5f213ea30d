package store

import (
	"github.com/savestone/savestone/internal/names"
	"github.com/savestone/savestone/internal/player"
)

func (q queries) Device(game int64, key player.KeyHash) (device player.Device, found bool, err error) {
	device.Key = key
	found, err = q.query(`SELECT coalesce(player_id, 0), added_at FROM devices WHERE game_id = ? AND key_hash = ?`, game, key[:]).
		into(&device.Player, &device.AddedAt)
	return device, found, err
}

func (q queries) Devices(owner int64) (devices []player.Device, err error) {
	var key []byte
	var addedAt int64
	err = q.query(`SELECT key_hash, added_at FROM devices WHERE player_id = ? ORDER BY added_at, key_hash`, owner).each(func() error {
		devices = append(devices, player.Device{Key: player.KeyHash(key), Player: owner, AddedAt: addedAt})
		return nil
	}, &key, &addedAt)
	return devices, err
}

func (q queries) Player(row int64) (p player.Player, err error) {
	found, err := q.query(`SELECT id, public_id, name, phrase_hash, created_at FROM players WHERE id = ?`, row).
		into(&p.Row, &p.PublicID, &p.Name, &p.PhraseHash, &p.CreatedAt)
	if found && err == nil {
		p.Entitlements, err = q.entitlements(row)
	}
	return p, err
}

func (q queries) PlayerWithPhrase(game int64, hash []byte) (int64, error) {
	return scalar[int64](q.query(`SELECT id FROM players WHERE game_id = ? AND phrase_hash = ?`, game, hash))
}

func (q queries) PlayersWithIDs(game int64, publicIDs []string) ([]int64, error) {
	return column[int64](q.query(`SELECT id FROM players WHERE game_id = ? AND public_id IN `+inList, game, list(publicIDs)))
}

func (q queries) Profiles(rows []int64) (map[int64]player.Profile, error) {
	profiles := make(map[int64]player.Profile, len(rows))
	var row int64
	var profile player.Profile
	err := q.query(`SELECT id, public_id, name FROM players WHERE id IN `+inList, list(rows)).
		each(func() error { profiles[row] = profile; return nil }, &row, &profile.PublicID, &profile.Name)
	return profiles, err
}

func (q queries) NameIsTaken(game int64, name names.Name, except int64) (bool, error) {
	return scalar[bool](q.query(`SELECT EXISTS (SELECT 1 FROM players WHERE game_id = ? AND name_spelling = ? AND id <> ?)
		OR EXISTS (SELECT 1 FROM players WHERE game_id = ? AND name_shape = ? AND id <> ?)`,
		game, name.Spelling, except, game, name.Shape, except))
}

func (q queries) ImportedPlayer(game int64, reference string) (int64, error) {
	return scalar[int64](q.query(`SELECT id FROM players WHERE game_id = ? AND import_reference = ?`, game, reference))
}

func (t *tx) AddPlayer(game int64, p player.Player, reference string) (int64, error) {
	return t.insert(`INSERT INTO players (game_id, public_id, name, import_reference, created_at) VALUES (?, ?, ?, ?, ?) RETURNING id`,
		game, p.PublicID, p.Name, nullIfZero(reference), p.CreatedAt)
}

func (t *tx) DeletePlayer(row int64) error { return t.exec(`DELETE FROM players WHERE id = ?`, row) }

func (t *tx) PutDevice(game int64, device player.Device) error {
	return t.exec(`INSERT INTO devices (game_id, key_hash, player_id, added_at) VALUES (?, ?, ?, ?)
		ON CONFLICT (game_id, key_hash) DO UPDATE SET player_id = excluded.player_id, added_at = excluded.added_at`,
		game, device.Key[:], nullIfZero(device.Player), device.AddedAt)
}

func (t *tx) SetName(row int64, name names.Name) error {
	return t.exec(`UPDATE players SET name = ?, name_spelling = ?, name_shape = ? WHERE id = ?`, name.Text, name.Spelling, name.Shape, row)
}

func (t *tx) SetPhrase(row int64, hash []byte) error {
	return t.exec(`UPDATE players SET phrase_hash = ? WHERE id = ?`, hash, row)
}
