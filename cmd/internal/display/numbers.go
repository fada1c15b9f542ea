package display

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// Figure writes x as a plain decimal of at least four significant digits, and "-" if it is not finite.
func Figure(x float64) string {
	size := math.Abs(x)
	switch {
	case !finite(x):
		return "-"
	case x == math.MaxFloat64:
		return "unlimited"
	case size == 0:
		return "0"
	}
	return strconv.FormatFloat(x, 'f', max(3+firstDecimal(size*1.00005), 0), 64)
}

// FigureLike writes x with as many decimals as Figure gives another number. It adds
// decimals so as not to write 0, unless x is a rounding error of the other.
func FigureLike(x, other float64) string {
	if !finite(x) {
		return "-"
	}
	_, fraction, _ := strings.Cut(Figure(other), ".")
	decimals := len(fraction)
	if math.Abs(x) > roundingError*math.Abs(other) {
		decimals = max(decimals, firstDecimal(x))
	} else {
		x = 0
	}
	return strconv.FormatFloat(x, 'f', decimals, 64)
}

// A share that is no greater counts as nothing.
const roundingError = 1e-9

// firstDecimal is the place after the point of the first digit of x that is not 0.
func firstDecimal(x float64) int { return -int(math.Floor(math.Log10(math.Abs(x)))) }

// Plain writes a number such as 1e-05 as a plain decimal, and leaves other text as it is.
func Plain(text string) string {
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || !strings.Contains(text, "e-") && !strings.Contains(text, "e+") {
		return text
	}
	return strconv.FormatFloat(x, 'f', -1, 64)
}

// Exact writes x in full, and nothing if it is not finite.
func Exact(x float64) string {
	if !finite(x) {
		return ""
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

// Percent writes a share with so many decimals, and "-" if it is not finite.
func Percent(share float64, decimals int) string {
	if !finite(share) {
		return "-"
	}
	return strconv.FormatFloat(100*share, 'f', decimals, 64) + "%"
}

// SignedPercent never rounds a difference to "+0.00%", unless it is a rounding error.
func SignedPercent(share float64) string {
	size, sign := math.Abs(share), "+"
	if share < 0 {
		sign = "-"
	}
	switch {
	case !finite(share):
		return "-"
	case size <= roundingError:
		return "0%"
	case size < 0.00005:
		return sign + strconv.FormatFloat(100*size, 'f', firstDecimal(100*size), 64) + "%"
	case size >= 0.9995:
		return sign + Percent(size, 0)
	}
	return sign + Percent(size, 2)
}

// Count writes "1 thing" or "n things".
func Count(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}

// Grant writes a grant, or a pool, as "2 cores and 1 unit".
func Grant(cores, bandwidth int) string {
	return Count(cores, "core") + " and " + Count(bandwidth, "unit")
}
