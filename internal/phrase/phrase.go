// Package phrase makes and reads recovery phrases: 18 random Crockford base32
// characters (90 bits) and 2 of check, in five groups of four.
package phrase

import (
	"crypto/rand"
	"crypto/sha256"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/savestone/savestone/internal/fault"
)

const (
	alphabet     = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
	randomLength = 18
	length       = randomLength + 2
	groupLength  = 4
	// A prime just under 32², so the check catches every single wrong character
	// and every swap of two neighbours.
	checkModulus = 1021
)

// New returns a fresh phrase.
func New() string {
	body := make([]byte, randomLength)
	rand.Read(body)
	for i, random := range body {
		body[i] = alphabet[random%32]
	}
	return Grouped(string(body)+check(string(body)), groupLength)
}

// Grouped puts a dash between groups of characters.
func Grouped(plain string, size int) string {
	var groups []string
	for group := range slices.Chunk([]rune(plain), size) {
		groups = append(groups, string(group))
	}
	return strings.Join(groups, "-")
}

// Groups splits typed text at spaces and at dashes of any kind.
func Groups(typed string) []string {
	return strings.FieldsFunc(norm.NFKC.String(typed), func(r rune) bool {
		// Japanese keyboards give the long vowel mark for the dash key.
		return r == '_' || r == 'ー' || unicode.In(r, unicode.White_Space, unicode.Dash, unicode.Cf)
	})
}

// Hash returns the stored form of a phrase, the same however it was typed.
// With 90 random bits behind it, a slow hash would add nothing.
func Hash(typed string) []byte {
	sum := sha256.Sum256([]byte("savestone phrase 1\n" + Normalise(typed)))
	return sum[:]
}

// Validate says what is wrong with a typed phrase, without repeating any of it.
func Validate(typed string) error {
	plain := []rune(Normalise(typed))
	for i, r := range plain {
		if !strings.ContainsRune(alphabet, r) {
			return fault.New(fault.PhraseMistyped, "character %d is not one that phrases use; check it for a typo", i+1)
		}
	}
	if len(plain) != length {
		return fault.New(fault.PhraseMistyped, "a phrase has %d letters and digits, and this has %d; check for a missing or doubled one", length, len(plain))
	}
	if check(string(plain[:randomLength])) != string(plain[randomLength:]) {
		return fault.New(fault.PhraseMistyped, "the phrase has a typo; compare each character with the one written down")
	}
	return nil
}

// Normalise removes the differences that typing makes.
func Normalise(typed string) string {
	return strings.Map(func(r rune) rune {
		switch r = unicode.ToUpper(r); r {
		case 'O':
			return '0'
		case 'I', 'L', 'İ':
			return '1'
		}
		return r
	}, strings.Join(Groups(typed), ""))
}

func check(body string) string {
	remainder := 1 // so that a row of zeros is no phrase
	for _, r := range body {
		remainder = (remainder*32 + strings.IndexRune(alphabet, r)) % checkModulus
	}
	remainder = (checkModulus - remainder*32*32%checkModulus) % checkModulus
	return string([]byte{alphabet[remainder/32], alphabet[remainder%32]})
}
