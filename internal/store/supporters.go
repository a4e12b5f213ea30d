package store

import "github.com/savestone/savestone/internal/supporter"

func (q queries) entitlements(player int64) ([]string, error) {
	return column[string](q.query(`SELECT DISTINCT k.entitlement FROM redemptions r JOIN supporter_keys k ON k.id = r.key_id
		WHERE r.player_id = ? AND NOT k.revoked ORDER BY 1`, player))
}

func (t *tx) SupporterKeys(game int64, hashes []string) ([]supporter.Key, error) {
	return collect(t.query(`SELECT id, entitlement, max_players, revoked FROM supporter_keys WHERE game_id = ? AND hash IN `+inList+` ORDER BY id`, game, list(hashes)),
		func(k *supporter.Key) []any { return []any{&k.Row, &k.Entitlement, &k.MaxPlayers, &k.Revoked} })
}

func (t *tx) AddSupporterKey(game int64, hash string, grant supporter.Grant) (int64, error) {
	return t.insert(`INSERT INTO supporter_keys (game_id, hash, entitlement, max_players, revoked) VALUES (?, ?, ?, ?, FALSE) RETURNING id`,
		game, hash, grant.Entitlement, grant.MaxPlayers)
}

func (t *tx) RevokeSupporterKey(row int64) error {
	return t.exec(`UPDATE supporter_keys SET revoked = TRUE WHERE id = ?`, row)
}

func (t *tx) Redeemers(key, player int64) (count int, includes bool, err error) {
	_, err = t.query(`SELECT count(*), count(*) FILTER (WHERE player_id = ?) > 0 FROM redemptions WHERE key_id = ?`, player, key).into(&count, &includes)
	return count, includes, err
}

func (t *tx) AddRedemption(key, player, at int64) error {
	return t.exec(`INSERT INTO redemptions (key_id, player_id, redeemed_at) VALUES (?, ?, ?) ON CONFLICT DO NOTHING`, key, player, at)
}

func (t *tx) CopyRedemptions(from, into int64) error {
	return t.exec(`INSERT INTO redemptions (key_id, player_id, redeemed_at)
		SELECT key_id, ?, redeemed_at FROM redemptions WHERE player_id = ? ON CONFLICT DO NOTHING`, into, from)
}
