package settings

import (
	"fmt"
	"math"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/allot-rl/allot/internal/nearest"
)

// parse sets v, the field or a part of it, from text.
func (f field) parse(v reflect.Value, text, dir string) error {
	word := f.Tag.Get("zero")
	if word != "" && strings.EqualFold(text, word) && f.Value.Kind() != reflect.Slice {
		v.SetZero()
		return nil
	}
	if v.Kind() == reflect.Pointer { // a number that may be left out, and may be 0
		x, err := f.quantity(text)
		v.Set(reflect.ValueOf(&x))
		return err
	}
	if most := f.Tag.Get("most"); most != "" && strings.EqualFold(text, most) {
		v.SetFloat(math.MaxFloat64)
		return nil
	}
	if f.Auto.IsValid() {
		f.Auto.SetBool(strings.EqualFold(text, "auto"))
		if f.Auto.Bool() {
			v.Set(defaultOf(f.Key))
			return nil
		}
	}
	var err error
	switch v.Kind() {
	case reflect.String:
		text, err = f.text(text, dir)
		v.SetString(text)
	case reflect.Bool:
		var b bool
		b, err = truth(text)
		v.SetBool(b)
	case reflect.Int:
		var n int64
		n, err = wholeNumber(text)
		v.SetInt(n)
	case reflect.Uint64:
		var n uint64
		n, err = strconv.ParseUint(text, 10, 64)
		if err != nil {
			err = fmt.Errorf("must be a whole number that is not negative, not %q", text)
		}
		v.SetUint(n)
	default:
		var x float64
		x, err = f.quantity(text)
		v.SetFloat(x)
	}
	switch {
	case f.Tag.Get("most") != "" && err != nil:
		return fmt.Errorf("%w; it may also be %s or %s", err, word, f.Tag.Get("most"))
	case f.Auto.IsValid() && err != nil:
		return fmt.Errorf("%w; it may also be auto", err)
	case word != "" && err != nil:
		return fmt.Errorf("%w; it may also be %s", err, word)
	case word != "" && v.IsZero() && v.Kind() == f.Value.Kind(): // a list or a range may have a 0
		return fmt.Errorf("must be above 0, or %s", word)
	}
	return err
}

func defaultOf(key string) reflect.Value {
	f, _ := new(Default()).field(key)
	return f.Value
}

func (f field) text(text, dir string) (string, error) {
	if _, ok := f.Tag.Lookup("path"); ok && text != "" && dir != "" && !filepath.IsAbs(text) {
		return filepath.Join(dir, text), nil
	}
	allowed := strings.Fields(f.Tag.Get("oneof"))
	if len(allowed) == 0 {
		return text, nil
	}
	if word := strings.ReplaceAll(strings.ToLower(text), "_", "-"); slices.Contains(allowed, word) {
		return word, nil
	}
	return "", fmt.Errorf("must be one of %s, not %q%s", strings.Join(allowed, ", "), text, nearest.Hint(text, allowed))
}

func truth(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	}
	return false, fmt.Errorf("must be true or false, not %q", text)
}

var (
	decimalComma = regexp.MustCompile(`^[+-]?\d+,\d+([eE][+-]?\d+)?$`)
	eitherComma  = regexp.MustCompile(`^[+-]?[1-9]\d{0,2},\d{3}$`)
	thousands    = regexp.MustCompile(`^[+-]?[1-9]\d{0,2}([.,]\d{3})+$`)
)

func number(text string) (float64, error) {
	plain := strings.Replace(strings.ReplaceAll(text, "_", ""), "−", "-", 1) // as pasted from a paper
	if eitherComma.MatchString(plain) {
		return 0, fmt.Errorf("is %s, which could be %s or %s; write one of those",
			text, strings.Replace(plain, ",", "", 1), strings.Replace(plain, ",", ".", 1))
	}
	if decimalComma.MatchString(plain) {
		plain = strings.Replace(plain, ",", ".", 1)
	}
	x, err := strconv.ParseFloat(plain, 64)
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
		return 0, fmt.Errorf("must be a finite number, not %q", text)
	}
	return x, nil
}

func wholeNumber(text string) (int64, error) {
	if thousands.MatchString(text) { // 400.000 would pass for 400
		return 0, fmt.Errorf("is %s; write a whole number without a point or a comma", text)
	}
	x, err := number(text)
	if err != nil || x != math.Trunc(x) || math.Abs(x) > 1<<53 {
		return 0, fmt.Errorf("must be a whole number, not %q", text)
	}
	return int64(x), nil
}
