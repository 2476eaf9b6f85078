package extract

// This file has every score that the choice of a price depends on. The scores were set by trial on labelled pages, so
// they mean something only relative to each other. Run "make accuracy" after changing one.

// What a candidate needs to win.
const (
	minScore           = 36 // Just under pointsWeakSource, so that one uncontested source is enough.
	minScoreSoldOut    = 46 // For text alone: a sold-out page may show only other products' prices.
	minScoreOutOfPlace = 54 // For text alone among options, in a carousel or in prose, where extras are priced.
	minLead            = 4  // With a smaller lead over the runner-up, the page is ambiguous.
)

// What markup earns a price.
const (
	pointsSource     = 58 // Markup and platform JSON are written to state the price.
	pointsWeakSource = 38 // Application state and analytics may have another scale, currency or tax.
	pointsUsualPrice = 10 // The price that most variants have is the plain product's.

	divisorSeveralPrices = 2 // A source that gives several prices is less evidence for each.
	divisorFurtherSource = 3 // The sources of one page are seldom independent.
	minVariantsAtUsual   = 3 // Fewer variants at one price may be chance.
)

// What its label, style and neighbours earn an amount in the text.
const (
	pointsCalledPrice   = 18  // A label or class name that says "price" is the best sign of one.
	pointsAlone         = 12  // A price is usually shown with no words beside it.
	pointsAfterName     = 12  // "Desk Fan from €24" states the price although it is a sentence.
	pointsBoughtOnce    = 10  // The one-time option is the price that anyone pays.
	pointsReduced       = 10  // A former price is shown beside the current one.
	pointsCalledCurrent = 8   // "Now" or "sale price" counts on top of pointsCalledPrice.
	pointsLargeType     = 5   // The main price is usually stressed.
	pointsWithTax       = 3   // The price with tax wins a tie with the price without.
	pointsFrom          = -4  // "From €24" may be another variant's price.
	pointsSmallType     = -5  // Small print is for notes.
	pointsMaybeNet      = -5  // It may leave out tax, though no price with tax is beside it.
	pointsMaybeList     = -6  // It may be a former price, though no lower one is beside it.
	pointsMaybeUnit     = -8  // It may be per unit, though no plain price is beside it.
	pointsMaybeSpecial  = -8  // It may have conditions, though no plain price is beside it.
	pointsNoMark        = -8  // The number has no currency mark, but is alone in a price element.
	pointsDearer        = -14 // The higher of two paired prices is usually the former one.
	pointsInSentence    = -15 // Prose mentions thresholds and other products' prices.
	pointsBare          = -20 // The number has no currency mark, and may not be money at all.
)

// What its place on the page earns an amount in the text.
const (
	pointsNearTitle     = 28  // The most, right after the title. It is halved at halfTitleDistance.
	pointsInBuyBar      = 18  // A bar that names the product and sells it shows its price.
	pointsNearBuyButton = 14  // The most, right at the button. It is halved at halfBuyDistance.
	pointsFirst         = 8   // Of the likely prices, the one nearest the title wins a tie.
	pointsInOwnRegion   = 5   // The region is named as the product's, but may hold extras too.
	pointsAmongOptions  = -8  // An option may be another variant or an extra.
	pointsInTitle       = -10 // An amount in a name is a face value, as in "€50 gift card".
	pointsFarFromTitle  = -15 // Past farFromTitle, the page is about other things.
	pointsInCarousel    = -15 // A carousel or grid usually shows other products, but not always.
	pointsOtherModel    = -20 // The amount is in another model's column of a comparison.
	pointsHidden        = -20 // A hidden amount may be another variant's, or one that a script reveals.
	pointsInBoilerplate = -25 // Headers and footers show cart totals and delivery thresholds.
	pointsOthersPrice   = -32 // The markup gives this price only to another product.
	pointsAmongOthers   = -70 // A region of other products outweighs nearly all that an amount can earn.

	likelyMargin = 12 // Amounts this near the top score compete for pointsFirst.
)

// What the text adds to a price in markup that it does not confirm.
const (
	pointsUnlikeText    = 20  // The text's amount is too different to be a newer price of the same thing.
	pointsNotShown      = -15 // The page plainly shows another price, so the markup is probably stale.
	pointsNotShownBest  = -15 // A weak source has a price that the page shows less well than another.
	pointsLacksTax      = -25 // The page shows the same price with tax added.
	pointsOtherRole     = -40 // The page shows the amount as a list price, a member price or a part.
	pointsOtherCurrency = -40 // The page shows the amount in another currency.
)

// The scores at which the text counts against markup.
const (
	scoreOverShownMarkup   = 70 // The best amount outweighs markup whose price is shown elsewhere too.
	scoreOverUnshownMarkup = 60 // The best amount outweighs markup whose price is not shown.
	scoreOverNetMarkup     = 46 // The best amount outweighs markup that equals it without tax.
	scoreForOtherRole      = 10 // Above this, a list price or a part is well enough placed to be this product's.

	marginOvershadowed = 50 // A mention this far under the best amount counts as not shown.
	marginNotShownBest = 20 // A weak source's price further under the best amount gets pointsNotShownBest.
	marginOtherRole    = 15 // A mention in another role must beat the mention as a price by more than this.
)

// What makes a box the product's title.
const (
	titleThreshold = 24 // A title must score more, which an <h1> does by its tag alone.

	titlePointsH1           = 25  // The main heading is usually the product's name.
	titlePointsOwnWords     = 25  // The most, if all the box's words are in a name of the page.
	titlePointsWholeName    = 25  // The most, if those words also make up the whole name.
	titlePointsAmountNear   = 14  // The most, if an amount follows at once. It falls to zero at titleAmountReach.
	titlePointsCalledTitle  = 6   // A class name says that it is a title.
	titlePointsH2           = 5   // Some shops keep the <h1> for their logo.
	titlePointsLaterEdition = -4  // Of headings that are built alike, the first is the plain edition.
	titlePointsBoilerplate  = -6  // Headers repeat the name.
	titlePointsInListOrLink = -12 // Breadcrumbs and product cards repeat the name.
	titlePointsElsewhere    = -12 // It links to another page, is hidden, or is among other products.

	maxProminence    = titlePointsAmountNear + titlePointsCalledTitle
	sameNameLikeness = 40 // Of 50. A heading this like the title repeats it, and opens no other topic.
)

// How well a product in markup fits the page. The points for its link and for its name are added.
const (
	fitSameLink     = 3  // The link outweighs a name that differs.
	fitSameName     = 3  // The name outweighs a link that differs.
	fitNameContains = 2  // Page titles add the shop's name.
	fitSameWords    = 1  // Words in another order may be chance.
	fitOtherLink    = -1 // Products have several links, so this is weak.
	fitOtherName    = -1 // Headings reword names, so this is weak.

	fitOfAnother = fitOtherLink + fitOtherName // With both, the product is certainly another.
)
