package supporter

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"

	"github.com/savestone/savestone/internal/phrase"
)

const maxKeyBytes = 256

var digest = regexp.MustCompile(`^(?i:[0-9a-f]{32}|[0-9a-f]{40}|[0-9a-f]{64})$`)

// IsDigest reports whether text could be an MD5, SHA-1 or SHA-256 in hex.
func IsDigest(text string) bool { return digest.MatchString(text) }

func stored(kind, text string) string {
	sum := sha256.Sum256([]byte("savestone supporter " + kind + " 1\n" + text))
	return hex.EncodeToString(sum[:])
}

func hashOfKey(typed string) string { return stored("key", phrase.Normalise(typed)) }

// hashOfDigest hashes another service's hash again, since that may be a weak one.
func hashOfDigest(hexDigest string) string { return stored("digest", strings.ToLower(hexDigest)) }

// hashesOf returns each hash under which a typed key may be stored. A key that
// was imported as a hash cannot be normalised, so its likely spellings are tried.
func hashesOf(typed string) []string {
	hashes := []string{hashOfKey(typed)}
	if len(typed) > maxKeyBytes {
		return hashes
	}
	for _, spelling := range spellings(typed) {
		sumMD5, sumSHA1, sumSHA256 := md5.Sum([]byte(spelling)), sha1.Sum([]byte(spelling)), sha256.Sum256([]byte(spelling))
		for _, sum := range [][]byte{sumMD5[:], sumSHA1[:], sumSHA256[:]} {
			hashes = append(hashes, hashOfDigest(hex.EncodeToString(sum)))
		}
	}
	return hashes
}

func spellings(typed string) []string {
	groups := phrase.Groups(typed)
	normalised := make([]string, len(groups))
	for i, group := range groups {
		normalised[i] = phrase.Normalise(group)
	}
	layouts := []string{strings.TrimSpace(typed)}
	for _, groups := range [][]string{groups, normalised} {
		plain := strings.Join(groups, "")
		layouts = append(layouts, plain, strings.Join(groups, "-"), phrase.Grouped(plain, 4), phrase.Grouped(plain, 5))
	}
	var all []string
	for _, layout := range layouts {
		all = append(all, layout, strings.ToUpper(layout), strings.ToLower(layout))
	}
	slices.Sort(all)
	return slices.Compact(all)
}
