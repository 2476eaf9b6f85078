package api

import (
	"encoding/json"
	"reflect"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/pricetide/pricetide/internal/base/enum"
	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/schemas"
)

// reply is an operation's answer.
type reply[Body any] struct{ Body Body }

// noContent is the answer to a deletion.
type noContent struct{}

// amount is an exact decimal in major units, written as a JSON number. Empty is null.
type amount string

func amountOf(money *schemas.Money) amount {
	if money == nil {
		return ""
	}
	return amount(money.Decimal())
}

func (a amount) MarshalJSON() ([]byte, error) {
	if a == "" {
		return []byte("null"), nil
	}
	return []byte(a), nil
}

func (amount) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeNumber, Nullable: true}
}

// numeral is the text of a JSON number or string, so that no digit is lost to a float.
// Any other value is kept too, for its reader to refuse in better words than a schema has.
type numeral string

func (n *numeral) UnmarshalJSON(data []byte) error {
	if data[0] == '"' || string(data) == "null" {
		return json.Unmarshal(data, (*string)(n))
	}
	*n = numeral(data)
	return nil
}

func (numeral) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Extensions: map[string]any{"type": []string{huma.TypeString, huma.TypeNumber, huma.TypeNull}}}
}

// id reads the numeral as the id at a location.
func (n numeral) id(location string) (uint64, error) {
	id, err := ident.Parse(string(n))
	if err != nil {
		return 0, invalid(location, "%v", err)
	}
	return id, nil
}

// clearable is a field that may be absent, null or a value.
type clearable[T any] struct {
	given bool
	value *T
}

func (c *clearable[T]) UnmarshalJSON(data []byte) error {
	c.given = true
	return json.Unmarshal(data, &c.value)
}

func (c clearable[T]) orZero() (value T) {
	if c.value != nil {
		value = *c.value
	}
	return value
}

func (clearable[T]) Schema(registry huma.Registry) *huma.Schema {
	return huma.SchemaFromType(registry, reflect.TypeFor[*T]())
}

// named is the name of an enum's value. Its schema lists them all, so a request can hold no other.
type named[E enum.Value] string

func nameOf[E enum.Value](value E) named[E] { return named[E](enum.Name(value)) }

// value is zero for an empty name.
func (n named[E]) value() E {
	value, _ := enum.Parse[E](string(n))
	return value
}

func (named[E]) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Enum: convert(enum.Names[E](), func(name string) any { return name })}
}

// convert never gives nil, so an empty list is [] and not null.
func convert[From, To any](values []From, one func(From) To) []To {
	converted := make([]To, len(values))
	for i, value := range values {
		converted[i] = one(value)
	}
	return converted
}

// timeOf reads Unix milliseconds. Zero is null.
func timeOf(ms int64) *time.Time {
	if ms == 0 {
		return nil
	}
	return new(time.UnixMilli(ms).UTC())
}

func timeOrNull(at time.Time) *time.Time {
	if at.IsZero() {
		return nil
	}
	return new(at.UTC())
}

// textOrNull makes empty text null.
func textOrNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// inStock is null where the store does not say.
func inStock(stock schemas.Stock) *bool {
	if stock == schemas.Stock_STOCK_UNSPECIFIED {
		return nil
	}
	return new(stock == schemas.Stock_STOCK_IN)
}

// Paging is the query of every list.
type Paging struct {
	Cursor string `query:"cursor" maxLength:"200" doc:"The next_cursor of the page before."`
	Limit  int    `query:"limit" minimum:"1" maximum:"1000" default:"100"`
}

// Page is the part of every list that leads on.
type Page struct {
	NextCursor *string `json:"next_cursor" doc:"Null on the last page."`
}

type listRequest struct {
	OnBehalf
	Paging
}

func badCursor() error {
	return invalid("query.cursor", "not a cursor of this list: pass the next_cursor of the page before, unchanged")
}
