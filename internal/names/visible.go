package names

import (
	"strings"
	"unicode"

	"github.com/savestone/savestone/internal/fault"
)

const (
	zeroWidthJoiner = '\u200d'
	blankBraille    = '\u2800'
	// More marks than any script puts on one letter spill over the rows nearby.
	maxMarks = 8
)

var invisible = []*unicode.RangeTable{
	unicode.Cc, unicode.Cf, unicode.Co, unicode.Zl, unicode.Zp,
	unicode.Other_Default_Ignorable_Code_Point, unicode.Noncharacter_Code_Point,
}

var scriptsWithJoiners = []*unicode.RangeTable{
	unicode.Arabic, unicode.Syriac, unicode.Nko, unicode.Mongolian, unicode.Devanagari, unicode.Bengali,
	unicode.Gurmukhi, unicode.Gujarati, unicode.Oriya, unicode.Tamil, unicode.Telugu, unicode.Kannada,
	unicode.Malayalam, unicode.Sinhala, unicode.Myanmar, unicode.Khmer, unicode.Tibetan,
}

// The flags of England, Scotland and Wales are spelt with tag characters,
// which are invisible anywhere else.
var withoutFlagTags = strings.NewReplacer(
	"🏴\U000e0067\U000e0062\U000e0065\U000e006e\U000e0067\U000e007f", "🏴",
	"🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f", "🏴",
	"🏴\U000e0067\U000e0062\U000e0077\U000e006c\U000e0073\U000e007f", "🏴",
)

func checkVisible(text string) error {
	padded := []rune(" " + withoutFlagTags.Replace(text) + " ")
	marks := 0
	for i := 1; i < len(padded)-1; i++ {
		before, r, after := padded[i-1], padded[i], padded[i+1]
		if !isVisible(before, r, after) {
			return fault.New(fault.NameInvalid, "the name has an invisible or direction-changing character (%U); remove it", r)
		}
		if !unicode.IsMark(r) {
			marks = 0
		} else if marks++; marks > maxMarks || before == ' ' {
			return fault.New(fault.NameInvalid, "the name has an accent (%U) on no letter, or too many on one; remove it", r)
		}
	}
	return nil
}

func isVisible(before, r, after rune) bool {
	switch {
	case unicode.Is(unicode.Join_Control, r):
		inEmoji := r == zeroWidthJoiner && (isPictograph(before) || unicode.Is(unicode.Variation_Selector, before)) && isPictograph(after)
		return inEmoji || unicode.In(before, scriptsWithJoiners...)
	case unicode.Is(unicode.Variation_Selector, r):
		const keycap = '\u20e3'
		return isPictograph(before) || after == keycap || unicode.In(before, unicode.Han, unicode.Mongolian)
	default:
		return r != blankBraille && !unicode.In(r, invisible...)
	}
}

// isPictograph goes by block as well as by category, to admit emoji newer than Go's tables.
func isPictograph(r rune) bool {
	return r >= 0x1f000 && r <= 0x1faff || r > unicode.MaxASCII && unicode.IsSymbol(r) || strings.ContainsRune("‼⁉ℹ〰〽", r)
}
