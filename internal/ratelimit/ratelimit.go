// Package ratelimit says how often a key or an address may do things.
package ratelimit

import (
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/time/rate"

	"github.com/savestone/savestone/internal/fault"
	"github.com/savestone/savestone/internal/player"
)

// How many keys or addresses each limit remembers.
const remembered = 100_000

// Client is where a request comes from.
type Client struct {
	Address netip.Addr
	// Key is nil where none was sent.
	Key *player.Key
}

// network groups IPv6 addresses by /64, since one home has a whole one.
func (c Client) network() netip.Addr {
	if c.Address.Is6() {
		return netip.PrefixFrom(c.Address, 64).Masked().Addr()
	}
	return c.Address
}

// Limits holds every limit. A nil *Limits allows everything.
type Limits struct {
	now                  func() time.Time
	requests, guesses    pair
	newPlayersPerAddress *buckets[netip.Addr]
}

// pair limits a key tightly and its address loosely, so that one device cannot spend a classroom's share.
type pair struct {
	perKey     *buckets[player.KeyHash]
	perAddress *buckets[netip.Addr]
}

// New returns limits that have seen nobody.
func New(now func() time.Time) *Limits {
	return &Limits{
		now: now,
		requests: pair{
			newBuckets[player.KeyHash](200, 50*time.Millisecond, "requests from this device"),
			newBuckets[netip.Addr](2000, 5*time.Millisecond, "requests from this address"),
		},
		guesses: pair{
			newBuckets[player.KeyHash](20, 30*time.Second, "wrong phrases or keys from this device"),
			newBuckets[netip.Addr](60, 10*time.Second, "wrong phrases or keys from this address"),
		},
		newPlayersPerAddress: newBuckets[netip.Addr](200, 3*time.Second, "new devices from this address"),
	}
}

// Request counts a request that weighs as much as cost plain ones, or refuses it.
func (l *Limits) Request(c Client, cost int) error {
	if l == nil {
		return nil
	}
	if c.Key != nil {
		if err := l.requests.perKey.take(c.Key.Hash, cost, l.now()); err != nil {
			return err
		}
	}
	return l.requests.perAddress.take(c.network(), cost, l.now())
}

// NewPlayer counts a key that the server has not seen, or refuses it.
func (l *Limits) NewPlayer(c Client) error {
	if l == nil {
		return nil
	}
	return l.newPlayersPerAddress.take(c.network(), 1, l.now())
}

// Guess runs an attempt with a secret. Only a wrong one counts, but once the
// limit is reached a right one is refused too, or the refusal would give it away.
func (l *Limits) Guess(c Client, attempt func() error) error {
	if l == nil {
		return attempt()
	}
	if c.Key != nil {
		return l.guesses.perKey.guess(c.Key.Hash, l.now(), func() error {
			return l.guesses.perAddress.guess(c.network(), l.now(), attempt)
		})
	}
	return l.guesses.perAddress.guess(c.network(), l.now(), attempt)
}

func isWrongGuess(err error) bool {
	wrong := []fault.Code{fault.PhraseMistyped, fault.PhraseUnknown, fault.PhraseWrong, fault.PhraseTaken, fault.SupporterKeyMistyped, fault.SupporterKeyUnknown}
	return slices.ContainsFunc(wrong, func(code fault.Code) bool { return fault.Is(err, code) })
}

type buckets[K comparable] struct {
	burst int
	every time.Duration
	what  string

	mu   sync.Mutex
	seen *simplelru.LRU[K, *rate.Limiter]
}

func newBuckets[K comparable](burst int, every time.Duration, what string) *buckets[K] {
	seen, _ := simplelru.NewLRU[K, *rate.Limiter](remembered, nil)
	return &buckets[K]{burst: burst, every: every, what: what, seen: seen}
}

func (b *buckets[K]) of(who K) *rate.Limiter {
	b.mu.Lock()
	defer b.mu.Unlock()
	bucket, found := b.seen.Get(who)
	if !found {
		bucket = rate.NewLimiter(rate.Every(b.every), b.burst)
		b.seen.Add(who, bucket)
	}
	return bucket
}

func (b *buckets[K]) take(who K, cost int, now time.Time) error {
	if bucket := b.of(who); !bucket.AllowN(now, cost) {
		return b.refuse(float64(cost) - bucket.TokensAt(now))
	}
	return nil
}

func (b *buckets[K]) guess(who K, now time.Time, attempt func() error) error {
	bucket := b.of(who)
	if tokens := bucket.TokensAt(now); tokens < 1 {
		return b.refuse(1 - tokens)
	}
	err := attempt()
	if isWrongGuess(err) {
		bucket.ReserveN(now, 1) // guesses made side by side run up a debt
	}
	return err
}

func (b *buckets[K]) refuse(lacking float64) error {
	wait := time.Duration(lacking*float64(b.every)).Truncate(time.Second) + time.Second
	refusal := fault.New(fault.RateLimited, "too many %s; try again in %v", b.what, wait)
	refusal.RetryAfter = wait
	return refusal
}
