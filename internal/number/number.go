// Package number reads and writes decimal numbers exactly, as whole counts of
// their smallest unit, so that no score passes through a float.
package number

import (
	"errors"
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

// MaxSafe is the largest integer that JavaScript and Godot's JSON keep exact.
const MaxSafe = 1<<53 - 1

// A float64 keeps any 15 decimal digits.
const maxWithDecimals = 999_999_999_999_999

// The ways in which text fails to be a number.
var (
	ErrSyntax   = errors.New("is not a number")
	ErrFraction = errors.New("is not a whole number")
	ErrRange    = errors.New("is too large to keep exactly")
)

// The bounds on length and exponent keep a hostile number cheap to read.
var decimal = regexp.MustCompile(`^[+-]?(\d{1,400}(\.\d{0,400})?|\.\d{1,400})([eE][+-]?\d{1,3})?$`)

// Limit returns the largest magnitude, in units, that is exact in every SDK.
func Limit(decimals int) int64 {
	if decimals == 0 {
		return MaxSafe
	}
	return maxWithDecimals
}

// Parse returns text in units of 10^-decimals. A fraction is refused where
// decimals is 0, and elsewhere rounded half away from zero.
func Parse(text string, decimals int) (int64, error) {
	if whole, err := strconv.ParseInt(text, 10, 53); err == nil && decimals == 0 {
		return whole, nil
	}
	if !decimal.MatchString(text) {
		return 0, ErrSyntax
	}
	exact, _ := new(big.Rat).SetString(text)
	if decimals == 0 && !exact.IsInt() {
		return 0, ErrFraction
	}
	units, err := strconv.ParseInt(strings.Replace(exact.FloatString(decimals), ".", "", 1), 10, 64)
	if err != nil || units > Limit(decimals) || units < -Limit(decimals) {
		return 0, ErrRange
	}
	return units, nil
}

// Format writes units of 10^-decimals as a person would, without trailing zeros.
func Format(units int64, decimals int) string {
	digits := strconv.FormatInt(units, 10)
	if decimals == 0 {
		return digits
	}
	sign := ""
	if units < 0 {
		sign, digits = "-", digits[1:]
	}
	digits = strings.Repeat("0", max(0, decimals+1-len(digits))) + digits
	point := len(digits) - decimals
	return sign + strings.TrimSuffix(digits[:point]+"."+strings.TrimRight(digits[point:], "0"), ".")
}
