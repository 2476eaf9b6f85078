package extract

// cue is a set of meanings that a phrase, an element's name or a style can have.
type cue uint64

const (
	// What an amount is.

	cuePrice       cue = 1 << iota // "Price".
	cueCurrent                     // "Now", "sale price".
	cueList                        // "Was", "RRP".
	cueStruck                      // Struck through.
	cueSaving                      // "You save", before an amount.
	cueSavingAfter                 // "Off", after an amount.
	cueFee                         // "Shipping", before an amount.
	cueFeeAfter                    // The same, after an amount.
	cueThreshold                   // "Over". It counts only right before an amount, since many names have it.
	cueInstalment                  // One of several payments.
	cuePeriod                      // A month or a year, as in "€5 per month".
	cueMeasure                     // A kilogram or a litre, as in "€5 per kg".
	cuePer                         // "Per".
	cueEach                        // "Each".
	cueWith                        // "With", as in "€5 with coupon".
	cueNeutral                     // A phrase that says nothing of an amount, though a part of it would.
	cueCents                       // An element that holds the cents of a split amount.
	cueUnit                        // A unit price. It counts only beside a plain price.
	cueSpecial                     // For another quantity, buyer or time. It counts only beside a plain price.
	cueMember                      // Needs a membership or a coupon.
	cueUsed                        // Another offer, such as a used one, or a conversion.
	cueNet                         // Without tax.
	cueGross                       // With tax.
	cueFrom                        // The low end of a range.
	cueFree                        // "Free".

	// Ways to buy.

	cueSubscription // Repeated deliveries.
	cueOnce         // One piece, bought once.
	cueBuying       // "When you buy", before a count.
	cueAtLeast      // "Or more", after a count.
	cuePromotion    // An advertisement for other terms, such as "buy 2, get 1 free".
	cueExtra        // The name of a bundle or an add-on.

	// Stock and seller.

	cueBuy        // "Add to cart".
	cueInStock    // "In stock".
	cueSoldOut    // "Sold out".
	cueComingSoon // Means sold out when it is the whole of a text.
	cueNotify     // An offer to write when the product is back.
	cueStillSold  // A phrase that has words of stock in it, but is about something else.
	cueSeller     // "Sold by".

	// Regions and styles.

	cueOthers      // A region of other products.
	cueCarousel    // A carousel or grid, which often shows other products.
	cueOtherModel  // Another model's column in a comparison.
	cueBuyBar      // A bar that offers this page's product.
	cueBoilerplate // What surrounds every page of a shop: header, footer, menus and dialogues.
	cueOwn         // The region about this page's product.
	cueTitle       // A product's name.
	cueChoice      // Text about one size, colour or branch.
	cueHidden      // Not displayed.
	cueLarge       // Large or bold type.
	cueSmall       // Small type.
)

// cuesOffProduct mark the regions whose text says nothing about the page's product.
const cuesOffProduct = cueOthers | cueBoilerplate | cueHidden

// has reports whether c has any of the wanted meanings.
func (c cue) has(wanted cue) bool { return c&wanted != 0 }

// cuesByName maps the section headings of the files in the cues folder to their meanings.
var cuesByName = map[string]cue{
	"price":        cuePrice,
	"current":      cueCurrent,
	"list":         cueList,
	"struck":       cueStruck,
	"saving":       cueSaving,
	"savingAfter":  cueSavingAfter,
	"fee":          cueFee,
	"feeAfter":     cueFeeAfter,
	"threshold":    cueThreshold,
	"instalment":   cueInstalment,
	"period":       cuePeriod,
	"measure":      cueMeasure,
	"per":          cuePer,
	"each":         cueEach,
	"with":         cueWith,
	"neutral":      cueNeutral,
	"cents":        cueCents,
	"unit":         cueUnit,
	"special":      cueSpecial,
	"member":       cueMember,
	"used":         cueUsed,
	"net":          cueNet,
	"gross":        cueGross,
	"from":         cueFrom,
	"free":         cueFree,
	"subscription": cueSubscription,
	"once":         cueOnce,
	"buying":       cueBuying,
	"atLeast":      cueAtLeast,
	"promotion":    cuePromotion,
	"extra":        cueExtra,
	"buy":          cueBuy,
	"inStock":      cueInStock,
	"soldOut":      cueSoldOut,
	"comingSoon":   cueComingSoon,
	"notify":       cueNotify,
	"stillSold":    cueStillSold,
	"seller":       cueSeller,
	"others":       cueOthers,
	"carousel":     cueCarousel,
	"boilerplate":  cueBoilerplate,
	"own":          cueOwn,
	"title":        cueTitle,
	"choice":       cueChoice,
}
