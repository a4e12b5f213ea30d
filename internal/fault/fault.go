// Package fault holds the errors that players and operators are meant to read.
// Any other error is a defect or a broken machine.
package fault

import (
	"errors"
	"fmt"
	"time"
	"unicode/utf8"
)

// Code names a cause. Programs branch on codes, so one never changes its meaning.
type Code string

// The codes, which docs/api.md explains.
const (
	BadRequest       Code = "bad_request"
	TooLarge         Code = "too_large"
	TooSlow          Code = "too_slow"
	RouteUnknown     Code = "route_unknown"
	MethodNotAllowed Code = "method_not_allowed"
	RateLimited      Code = "rate_limited"

	KeyRequired   Code = "key_required"
	KeyInvalid    Code = "key_invalid"
	KeyRevoked    Code = "key_revoked"
	DeviceUnknown Code = "device_unknown"
	DeviceLimit   Code = "device_limit"
	LastDevice    Code = "last_device"

	NameInvalid Code = "name_invalid"
	NameTaken   Code = "name_taken"

	PhraseMistyped Code = "phrase_mistyped"
	PhraseUnknown  Code = "phrase_unknown"
	PhraseTaken    Code = "phrase_taken"
	PhraseRequired Code = "phrase_required"
	PhraseWrong    Code = "phrase_wrong"

	GameUnknown     Code = "game_unknown"
	BoardUnknown    Code = "board_unknown"
	BoardLimit      Code = "board_limit"
	PeriodUnknown   Code = "period_unknown"
	PeriodClosed    Code = "period_closed"
	ScoreInvalid    Code = "score_invalid"
	ScoreOutOfRange Code = "score_out_of_range"
	IDRequired      Code = "id_required"
	ScoreRemoved    Code = "score_removed"
	ScoreOutdated   Code = "score_outdated"
	RunRequired     Code = "run_required"
	RunInvalid      Code = "run_invalid"
	RunUnknown      Code = "run_unknown"

	SupporterKeyMistyped Code = "supporter_key_mistyped"
	SupporterKeyUnknown  Code = "supporter_key_unknown"
	SupporterKeyRevoked  Code = "supporter_key_revoked"
	SupporterKeyUsedUp   Code = "supporter_key_used_up"

	SaveConflict  Code = "save_conflict"
	SaveUnknown   Code = "save_unknown"
	QuotaExceeded Code = "quota_exceeded"

	StorageFull Code = "storage_full"
	Unavailable Code = "unavailable"
	Internal    Code = "internal"
)

// Retryable reports whether the same request may succeed later.
func (c Code) Retryable() bool {
	switch c {
	case RateLimited, TooSlow, StorageFull, Unavailable, Internal, GameUnknown, BoardUnknown, BoardLimit:
		return true
	default:
		return false
	}
}

// Error is a refusal whose message names the cause and the fix.
type Error struct {
	Code       Code
	Message    string
	RetryAfter time.Duration
	// Details is a value of the refusing package, such as both sides of a conflict.
	Details any
	// Cause is for the operator's log, never for the player.
	Cause error
}

// New makes an Error with a formatted message.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string {
	if e.Cause != nil {
		return e.Message + ": " + e.Cause.Error()
	}
	return e.Message
}

func (e *Error) Unwrap() error { return e.Cause }

// As returns the Error in err's chain, or nil.
func As(err error) *Error {
	refusal, _ := errors.AsType[*Error](err)
	return refusal
}

// Is reports whether err is a refusal with the given code.
func Is(err error, code Code) bool {
	refusal := As(err)
	return refusal != nil && refusal.Code == code
}

// Quote makes a user's text safe and short enough to repeat in a message.
func Quote(text string) string {
	const shown = 80
	if utf8.RuneCountInString(text) > shown {
		return fmt.Sprintf("%.*q...", shown, text)
	}
	return fmt.Sprintf("%q", text)
}
