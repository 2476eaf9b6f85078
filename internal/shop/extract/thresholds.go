package extract

// This file has the distances, sizes and ratios by which the text is interpreted. Limits that only bound time or
// memory are beside the code that they protect.

// Distances, in runs.
const (
	farFromTitle      = 300 // Past this, an amount is no longer near the title at all.
	titleAmountReach  = 60  // A title is followed by its price within this.
	buyAreaRuns       = 50  // Stock and seller are stated within this of the title or the price.
	halfTitleDistance = 25  // Here an amount gets half of pointsNearTitle.
	halfBuyDistance   = 15  // Here an amount gets half of pointsNearBuyButton.
	echoDistance      = 8   // An amount right after a repeat of the name counts as this far from the title.
	besideRuns        = 6   // Amounts this near are read together, as an old and a new price are.
	bannerRuns        = 6   // A "sold out" banner may be this far above the title.
	maxLabelDistance  = 2   // A label is at most this far from its amount or its box.

	maxBuyAreaRuns = 10 * buyAreaRuns // The buy area ends here, however far down the price is.
	buyButtonReach = 2 * buyAreaRuns  // The buy button may be this far past the buy area.
	unpricedReach  = 2 * buyAreaRuns  // With no price to go by, the buy area is this much longer.
	listPriceReach = 2 * besideRuns   // List and member prices are shown within this of the price.

	aboveTitlePenalty = 4 // Prices mostly follow the title, so a run above it starts this far away,
	aboveTitleFactor  = 3 // and each further run up counts as this many.
	belowBuyFactor    = 2 // Prices mostly precede the buy button, so each run below it counts as this many.
)

// The largest box, in runs, that is taken for each thing.
const (
	maxColumnRuns    = 80 // One model in a comparison lists its features.
	maxCardRuns      = 40 // A product card has a name, a rating, prices and badges.
	maxBarRuns       = 30 // A buy bar has a name, a few links, a price and a button.
	maxOptionRuns    = 30 // One way to buy has a price and its terms.
	maxSplitRuns     = 12 // One amount may be split into mark, digits, separators and cents.
	maxSplitLineRuns = 6  // Across lines, only a small box holds an amount together.
	maxButtonRuns    = 6  // A button may have a price and a spinner beside its label.
	maxHeadingRuns   = 4  // The name is at the start of a heading, and only so much of one is read.
	maxPhraseRuns    = 3  // A name or a button's label is a phrase, perhaps with a word stressed.

	maxLabelRuns     = 3 // An element describes an amount if it holds at most this many other runs.
	maxPriceBoxExtra = 2 // A price element holds at most this many runs beside the number.
)

// How far to look in lines, in amounts, and in levels of the tree.
const (
	maxSplitLines  = 3 // Each block element around a part of an amount breaks the line as it opens and closes.
	maxCompareGap  = 3 // An amount is compared with this many on each side.
	maxOptionGap   = 8 // Two ways to buy are at most this many amounts from each other.
	amountLevels   = 6 // Themes wrap an amount in several elements, any of which may name it.
	headingLevels  = 4 // A heading's nearest ancestors show whether it is in a list, a link or a header.
	controlLevels  = 3 // A button's label is at most this deep in it.
	minCardsInRow  = 3 // This many like boxes with a link and an amount are a row of cards.
	minCardsInPair = 2 // This many are enough if they plainly are cards.
)

// Lengths of text, in bytes. Some scripts take three bytes to a letter.
const (
	maxStateNameBytes = 480 // A longer string in application state is no product's name.
	maxFigureRun      = 240 // A longer run is prose, and is not searched for amounts.
	maxHeadingBytes   = 200 // Only so much of each run of a heading is read.
	maxNoticeBytes    = 160 // A longer run is no notice about stock.
	maxLabelBytes     = 100 // Longer text beside an amount is no label of it.
	labelWindowBytes  = 60  // Only the words this near an amount say what it is.
	maxBadgeBytes     = 50  // "In stock" and "Free" count only in a text this short.
	maxNeighbourBytes = 32  // A run this short may say what a "Free" beside it is for.
	maxFirstWordBytes = 30  // Only so much of a text is searched for its first word.
	maxAmountBytes    = 28  // A longer text is more than one amount with its mark.
	maxBuyLinkBytes   = 24  // A longer link that says "buy" is a guide or an advertisement.
	markWindowBytes   = 16  // A currency mark is this near its number.
	maxSuffixBytes    = 14  // A mark or a note such as "/kg" is this short.
	percentWindow     = 6   // A percent sign this soon after an amount starts a discount badge.
	minNameBytes      = 5   // Shorter text is not tried as the title unless it is a heading.
	maxPaddingBytes   = 4   // This much beside a mark is blanks and punctuation, not words.
	maxLeadingPadding = 2   // The same, before an amount.

	minNameShare = 4 // A text may be the name if it has over a quarter of the name's length,
	maxNameRatio = 2 // and not over twice that length.
)

// Lengths of the text beside an amount, in letters.
const (
	sentenceLength = 32 // With more, the amount is part of a sentence.
	labelledLength = 16 // With this much, an amount that is called a price is still alone.
	aloneLength    = 4  // With this much, any amount is alone.
)

// The sizes from which type is large.
const (
	largeTypePixels = 20   // A quarter over the browsers' default of 16.
	largeTypeEms    = 1.25 // The same, relative to the text around it.
)

// How two prices of one product can differ.
const (
	maxListRatio       = 10  // An amount that is called a list price is less than this many times the price.
	maxReductionRatio  = 4   // An unlabelled former price is less than this many times the price.
	maxStaleRatio      = 3   // Markup that has missed a sale is at most this many times too high or too low.
	minConditionalRate = 40  // A subscription or multi-buy costs at least this percentage of the plain price.
	maxGrossRate       = 130 // A price with tax is at most this percentage of the price without.

	maxQuantity = 1000 // A larger number is no count of pieces.
)

var (
	// commonTax recognises markup that leaves out tax. It has most countries' rates on goods.
	commonTax = taxRates{
		perMille: []int64{
			50, 55, 70, 77, 81, 90, 100, 120, 150, 160, 170, 180, 190, 200, 210, 220, 230, 240, 250, 255, 270,
		},
		tolerance: 1200,
	}
	// standardVAT recognises an unlabelled net price in the text. It has few rates, since discounts look the same.
	standardVAT = taxRates{
		perMille:  []int64{190, 200, 210, 220, 230, 240, 250, 270},
		tolerance: 1500,
	}
)
