// Package names decides which player names are allowed and which count as the same.
package names

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mtibben/confusables"
	"github.com/rivo/uniseg"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/savestone/savestone/internal/fault"
)

// MaxLength counts characters as a person does.
const MaxLength = 32

const maxBytes = 2048

// Name is an allowed name and the two keys under which it is unique.
//
// One key cannot do both jobs: I is the capital of i and the look-alike of l,
// and a key that merged all three would make Kai and Kal one name.
type Name struct {
	Text string
	// Spelling is shared by names that differ in case.
	Spelling string
	// Shape is shared by names that look alike as they are written.
	Shape string
}

// Parse tidies the spaces in a typed name, and refuses one that is not allowed.
func Parse(typed string) (Name, error) {
	if len(typed) > maxBytes {
		return Name{}, fault.New(fault.NameInvalid, "a name has at most %d characters; shorten it", MaxLength)
	}
	if !utf8.ValidString(typed) {
		return Name{}, fault.New(fault.NameInvalid, "the name is not valid UTF-8; send it as UTF-8")
	}
	isSpace := func(r rune) bool { return unicode.Is(unicode.Zs, r) }
	text := norm.NFC.String(strings.Join(strings.FieldsFunc(strings.TrimSpace(typed), isSpace), " "))
	if length := uniseg.GraphemeClusterCount(text); length < 1 || length > MaxLength {
		return Name{}, fault.New(fault.NameInvalid, "a name has 1 to %d characters, and this has %d", MaxLength, length)
	}
	if err := checkVisible(text); err != nil {
		return Name{}, err
	}
	plain := norm.NFKC.String(strings.Map(dropJoinersAndSelectors, text))
	fold := cases.Fold()
	return Name{
		Text:     text,
		Spelling: confusables.Skeleton(fold.String(plain)),
		Shape:    confusables.Skeleton(fold.String(confusables.Skeleton(plain))),
	}, nil
}

// Numbered returns the name with a number after it, shortened to fit.
func (n Name) Numbered(number int) (Name, error) {
	suffix := strconv.Itoa(number)
	end := 0
	characters := uniseg.NewGraphemes(n.Text)
	for room := MaxLength - len(suffix); room > 0 && characters.Next(); room-- {
		_, end = characters.Positions()
	}
	return Parse(n.Text[:end] + suffix)
}

func dropJoinersAndSelectors(r rune) rune {
	if unicode.In(r, unicode.Join_Control, unicode.Variation_Selector) {
		return -1
	}
	return r
}
