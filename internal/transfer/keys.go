package transfer

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/savestone/savestone/internal/player"
	"github.com/savestone/savestone/internal/supporter"
)

var (
	keysHeader   = regexp.MustCompile(`(?i)^\s*(sep=.\s+)?([^\r\n]*[,;\t])?[" ]*(key|hash)[" ]*([,;\t\r\n]|$)`)
	looksLikeKey = regexp.MustCompile(`^[^,;\t]*\d[^,;\t]*$|^[^\s,;]+$`)
	headerWord   = regexp.MustCompile(`(?i)^[^\d]*(key|code|hash)[^\d]*$`)
)

// ReadKeys reads supporter keys: a bare list, or CSV with a key or a hash column and perhaps redeemed_by.
// No message repeats a cell, since any may be a secret.
func ReadKeys(fileName string, text []byte) ([]supporter.Existing, error) {
	var s *sheet
	header := keysHeader.FindSubmatch(text)
	if header == nil {
		s = newSheet(fileName, withLineFeeds(text), ',')
		s.columns = []string{"key"}
	} else {
		var err error
		if s, err = openSheet(fileName, text, strings.ToLower(string(header[3]))); err != nil {
			return nil, err
		}
		if err := checkKeyColumns(s); err != nil {
			return nil, err
		}
	}
	var keys []supporter.Existing
	err := s.each(func(cell row) error {
		key := supporter.Existing{Key: cmp.Or(cell("key"), cell("hash")), Hashed: cell("key") == "" && cell("hash") != "", RedeemedBy: cell("redeemed_by")}
		keys = append(keys, key)
		switch _, unusable := player.ParseKey(key.RedeemedBy); {
		case len(keys) > supporter.MaxBatch:
			return fmt.Errorf("a file has at most %d keys", supporter.MaxBatch)
		case header == nil && (!looksLikeKey.MatchString(key.Key) || len(keys) == 1 && headerWord.MatchString(key.Key)):
			return errors.New("this does not look like a key; start the file with a header whose columns are key or hash, and perhaps redeemed_by")
		case header == nil && supporter.IsDigest(key.Key):
			return errors.New("this could be a key or the hash of one; add a first line that says key or hash")
		case key.RedeemedBy != "" && unusable != nil:
			return errors.New("redeemed_by must be a player's public id, or the id that their game uses as its device key: up to 128 letters, digits, - _ . and ~")
		}
		return key.Check()
	})
	if err == nil && len(keys) == 0 {
		err = fmt.Errorf("%s has no keys", fileName)
	}
	return keys, err
}

// checkKeyColumns refuses a column that seems to matter, and would be ignored.
func checkKeyColumns(s *sheet) error {
	if i := slices.IndexFunc(s.columns, regexp.MustCompile(`revoked|refunded|disabled`).MatchString); i >= 0 {
		return fmt.Errorf("%s has the column %q, and every key would be imported as valid; remove that column and the keys that it marks", s.name, s.header[i])
	}
	i := slices.IndexFunc(s.columns, regexp.MustCompile(`player|user|owner|redeem.*by|redeemer`).MatchString)
	if i >= 0 && !slices.Contains(s.columns, "redeemed_by") {
		return fmt.Errorf("%s has the column %q; name it redeemed_by if it has the ids of those who redeemed the keys, or else remove it", s.name, s.header[i])
	}
	return nil
}
