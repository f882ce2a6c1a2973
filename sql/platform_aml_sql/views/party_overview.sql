-- One row for each party.
-- A discarded claim counts once an analyst has taken it up.
with standing as (
    select party_id, kind, decision, status, risk, probability, priority, reason
    from risk_vs_probability
    where status <> 'dismissed'
        and (decision <> 'discard' or (item_id, basis) in (select (item_id, basis) from item_outcomes))
),

claims_by_party as (
    select
        party_id,
        bool_or(kind = 'list_match' and (decision = 'match' or status = 'confirmed')) as has_match,
        bool_or(kind = 'list_match') as has_candidate,
        count(*) filter (status <> 'confirmed') as open_items,
        min(priority) filter (status <> 'confirmed') as priority,
        arg_max({'risk': risk, 'probability': probability, 'reason': reason}, (risk, -priority)) as gravest
    from standing
    group by party_id
)

select
    parties.party_id,
    parties.party_name,
    parties.type,
    parties.record_ids,
    case
        when has_match then 'match'
        when has_candidate then 'review'
        when parties.not_screened is not null then 'not screened'
        else 'clear'
    end as screening,
    coalesce(network_risk.risk, 0) as network_risk,
    coalesce(open_items, 0) as open_items,
    gravest.risk,
    gravest.probability,
    gravest.reason,
    priority
from parties
left join claims_by_party using (party_id)
left join network_risk using (party_id)
