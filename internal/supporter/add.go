package supporter

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/savestone/savestone/internal/fault"
	"github.com/savestone/savestone/internal/phrase"
)

// Shorter keys could be guessed within the rate limits.
const minKeyLength = 6

// Existing is a key from elsewhere.
type Existing struct {
	// Key is the key itself or, if Hashed, its MD5, SHA-1 or SHA-256 in hex.
	Key    string
	Hashed bool
	// RedeemedBy is a player's public id or device key, or empty.
	RedeemedBy string
	isNew      bool
}

// Check refuses a key that could never be redeemed.
func (e Existing) Check() error {
	switch {
	case e.Hashed && !IsDigest(e.Key):
		return errors.New("the hash is not an MD5, SHA-1 or SHA-256 in hex; a salted or slow hash cannot be imported")
	case strings.ContainsFunc(e.Key, unicode.IsControl):
		return errors.New("the key has a control character, which nobody could type; remove it")
	case !e.Hashed && (len(phrase.Normalise(e.Key)) < minKeyLength || len(e.Key) > maxKeyBytes):
		return fmt.Errorf("a key has %d to %d characters", minKeyLength, maxKeyBytes)
	}
	return nil
}

// hashes returns the hash to store the key under, and then any under which it may be stored already.
func (e Existing) hashes() []string {
	switch {
	case e.Hashed:
		return []string{hashOfDigest(e.Key)}
	case e.isNew:
		return []string{hashOfKey(e.Key)}
	default:
		return hashesOf(e.Key)
	}
}

// Added counts what an import stored that was not there before.
type Added struct{ Keys, Redemptions, Players int }

// Make stores new keys and returns them. Only their hashes are kept, so this is the one time that they are seen.
func (s *Service) Make(ctx context.Context, game int64, grant Grant, count int) ([]string, error) {
	if count < 1 || count > MaxBatch {
		return nil, fmt.Errorf("a batch has 1 to %d keys, not %d", MaxBatch, count)
	}
	keys, rows := make([]string, count), make([]Existing, count)
	for i := range keys {
		keys[i] = phrase.New()
		rows[i] = Existing{Key: keys[i], isNew: true}
	}
	_, err := s.Import(ctx, game, grant, rows)
	return keys, err
}

// Import stores keys, and who has redeemed them whatever the cap. It is safe to repeat.
func (s *Service) Import(ctx context.Context, game int64, grant Grant, rows []Existing) (total Added, err error) {
	if err := grant.check(); err != nil {
		return total, err
	}
	for chunk := range slices.Chunk(rows, keysPerCommit) {
		var added Added
		err := s.store.Write(ctx, func(tx Tx) error {
			added = Added{}
			for _, row := range chunk {
				if err := s.add(tx, game, grant, row, &added); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return total, err
		}
		total = Added{total.Keys + added.Keys, total.Redemptions + added.Redemptions, total.Players + added.Players}
	}
	return total, nil
}

func (s *Service) add(tx Tx, game int64, grant Grant, existing Existing, added *Added) error {
	hashes := existing.hashes()
	keys, err := tx.SupporterKeys(game, hashes)
	if err != nil {
		return err
	}
	key := Key{Grant: grant}
	if len(keys) > 0 {
		key = keys[0]
	} else if key.Row, err = tx.AddSupporterKey(game, hashes[0], grant); err != nil {
		return err
	}
	if key.Entitlement != grant.Entitlement {
		return fmt.Errorf("one of the keys grants %q already, and a key grants one entitlement", key.Entitlement)
	}
	added.Keys += 1 - min(1, len(keys))
	if existing.RedeemedBy == "" {
		return nil
	}
	redeemer, isNew, err := s.players.EnsureKnown(tx, game, existing.RedeemedBy)
	if fault.Is(err, fault.KeyRevoked) {
		return nil // an import must not bring an erased player back
	}
	if err != nil {
		return err
	}
	if _, known, err := tx.Redeemers(key.Row, redeemer); known || err != nil {
		return err
	}
	if added.Redemptions++; isNew {
		added.Players++
	}
	return tx.AddRedemption(key.Row, redeemer, s.now().UnixMilli())
}
