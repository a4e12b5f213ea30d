package store

import "github.com/savestone/savestone/internal/save"

// versionColumn scans a version's text.
type versionColumn save.Version

func (v *versionColumn) Scan(value any) error {
	text, _ := value.(string)
	version, err := save.ParseVersion(text)
	*v = versionColumn(version)
	return err
}

const selectRevisions = `SELECT id, slot, version, hash, size, saved_at, progress, summary, received_at,
	is_current, replaced_at, keep_until, lost_to, folded FROM revisions `

func revisionFields(r *save.Revision) []any {
	return []any{
		&r.Row, &r.Slot, (*versionColumn)(&r.Version), &r.Hash, &r.Size, &r.SavedAt, &r.Progress, &r.Summary, &r.ReceivedAt,
		&r.Current, &r.ReplacedAt, &r.KeepUntil, &r.LostTo, &r.Folded,
	}
}

func (q queries) Revisions(player int64, slot string) ([]save.Revision, error) {
	return collect(q.query(selectRevisions+`WHERE player_id = ? AND slot = ? ORDER BY id`, player, slot), revisionFields)
}

func (q queries) RevisionsOf(player int64) ([]save.Revision, error) {
	return collect(q.query(selectRevisions+`WHERE player_id = ? ORDER BY id`, player), revisionFields)
}

func (q queries) CurrentRevisions(player int64) ([]save.Revision, error) {
	return collect(q.query(selectRevisions+`WHERE player_id = ? AND is_current ORDER BY slot`, player), revisionFields)
}

func (q queries) Blob(player int64, slot, hash string) ([]byte, error) {
	return scalar[[]byte](q.query(`SELECT packed FROM blobs b WHERE player_id = ? AND hash = ?
		AND EXISTS (SELECT 1 FROM revisions r WHERE r.player_id = b.player_id AND r.slot = ? AND r.hash = b.hash)`, player, hash, slot))
}

func (q queries) Alias(player int64, alias string) (save.Version, error) {
	meaning, err := scalar[versionColumn](q.query(`SELECT meaning FROM version_aliases WHERE player_id = ? AND alias = ?`, player, alias))
	return save.Version(meaning), err
}

func (t *tx) AddRevision(player int64, r save.Revision) (int64, error) {
	return t.insert(`INSERT INTO revisions (player_id, slot, version, hash, size, saved_at, progress, summary, received_at,
		is_current, replaced_at, keep_until, lost_to, folded) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, FALSE) RETURNING id`,
		player, r.Slot, r.Version.String(), r.Hash, r.Size, r.SavedAt, r.Progress, r.Summary, r.ReceivedAt,
		r.Current, r.ReplacedAt, r.KeepUntil, r.LostTo)
}

func (t *tx) UpdateRevision(player int64, r save.Revision) error {
	return t.exec(`UPDATE revisions SET player_id = ?, version = ?, is_current = ?, replaced_at = ?, keep_until = ?, lost_to = ?, folded = ? WHERE id = ?`,
		player, r.Version.String(), r.Current, r.ReplacedAt, r.KeepUntil, r.LostTo, r.Folded, r.Row)
}

func (t *tx) DeleteRevision(player int64, r save.Revision) error {
	if err := t.exec(`DELETE FROM revisions WHERE id = ?`, r.Row); err != nil {
		return err
	}
	return t.exec(`DELETE FROM blobs WHERE player_id = ? AND hash = ?
		AND NOT EXISTS (SELECT 1 FROM revisions r WHERE r.player_id = blobs.player_id AND r.hash = blobs.hash)`, player, r.Hash)
}

func (t *tx) AddBlob(player int64, hash string, packed []byte) error {
	return t.exec(`INSERT INTO blobs (player_id, hash, packed) VALUES (?, ?, ?) ON CONFLICT DO NOTHING`, player, hash, packed)
}

func (t *tx) SaveUsage(player int64) (usage save.Usage, err error) {
	_, err = t.query(`SELECT coalesce(sum(size), 0), count(*), coalesce(sum(size) FILTER (WHERE is_current), 0),
		count(*) FILTER (WHERE is_current AND hash <> '') FROM revisions WHERE player_id = ?`, player).
		into(&usage.Bytes, &usage.Revisions, &usage.LiveBytes, &usage.LiveSlots)
	return usage, err
}

func (t *tx) AddAlias(player int64, alias string, meaning save.Version) error {
	return t.exec(`INSERT INTO version_aliases (player_id, alias, meaning) VALUES (?, ?, ?) ON CONFLICT DO NOTHING`, player, alias, meaning.String())
}

func (t *tx) CountAliases(player int64) (int, error) {
	return scalar[int](t.query(`SELECT count(*) FROM version_aliases WHERE player_id = ?`, player))
}

// MoveSaveData leaves behind what both players have, which goes when the first is deleted.
func (t *tx) MoveSaveData(from, into int64) error {
	if err := t.exec(`UPDATE blobs SET player_id = ? WHERE player_id = ?
		AND hash NOT IN (SELECT hash FROM blobs WHERE player_id = ?)`, into, from, into); err != nil {
		return err
	}
	return t.exec(`UPDATE version_aliases SET player_id = ? WHERE player_id = ?
		AND alias NOT IN (SELECT alias FROM version_aliases WHERE player_id = ?)`, into, from, into)
}
