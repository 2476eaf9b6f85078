package link

import (
	"slices"
	"strings"
)

// The parameters that only track a visit. None of them ever picks a product, variant, seller or price. That leaves
// out ref, tag, source, cid and sid, which some shops use to pick one.
var (
	trackingPrefixes = strings.Fields(`
		utm_ mtm_ pk_campaign pk_kwd pk_keyword pk_source pk_medium pk_content pk_cid pk_vid piwik_ matomo_
		hsa_ _hsenc _hsmi __hs gad_ _ga_ fb_action_ pd_rd_ pf_rd_ _branch_ _bta_ bsft_ oly_ vero_ sfmc_ itm_campaign
		itm_source itm_medium itm_content itm_term`)
	//nolint:misspell // Spelled as the trackers spell them.
	trackingNames = wordSet(`
		gclid gclsrc dclid gbraid wbraid srsltid _ga _gl _gac gadid gdfms gdftrk gdffi
		fbclid fb_source fb_ref fbadid mibextid igshid igsh
		msclkid twclid ttclid yclid ysclid ymclid _openstat epik li_fat_id sccid rdt_cid qclid tblci dicbo obclid
		mc_cid mc_eid mc_tc mkt_tok _ke _kx hsctatracking ml_subscriber ml_subscriber_hash ck_subscriber_id
		omnisendcontactid elqtrack elqtrackid elqcampaignid dm_i wickedid rb_clickid _ope
		s_kwcid ef_id s_cid adobe_mc wt.mc_id wt_mc wt_zmc cm_mmc cm_sp xtor at_medium at_campaign
		irclickid irgwc afsrc cjevent cjdata awc sscid ranmid raneaid ransiteid tduid zanpid wgu wgexpiry
		sv1 sv_campaign_id clickref admitad_uid tagtag_uid aff_trace_key aff_platform aff_fcid aff_fsk
		_pos _sid _ss _psq _fid pr_prod_strat pr_rec_id pr_rec_pid pr_ref_pid pr_seq
		_trksid _trkparms mkevt mkcid mkrid campid toolid amdata itmmeta itmprp
		spm algo_pvid algo_exp_id ascsubtag linkcode ref_ ref_src
		ga_order ga_search_type ga_view_type ga_search_query click_key click_sum
		athcpid athpgid athznid athieid athstid athguid athancid athena athbdg wmlspartner`)
)

func withoutTracking(query parameters) parameters {
	return slices.DeleteFunc(query, func(pair string) bool {
		// "amp;" is what is left of an &amp; copied from a page's source.
		name := strings.TrimPrefix(strings.ToLower(NormalizeEscapes(nameOf(pair))), "amp;")
		return trackingNames[name] ||
			slices.ContainsFunc(trackingPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	})
}

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
