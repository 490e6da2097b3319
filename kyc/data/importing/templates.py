"""What `kyc import --template` prints. Together they make one small bank."""

TEMPLATES = {
    "transactions": "id,timestamp,from_account,to_account,amount,currency,channel,reference\n"
    "T1,2025-03-04T10:15:00Z,A1,A2,12480.50,USD,transfer,Invoice 118\nT2,2025-03-05T09:00:00Z,,A1,300,USD,cash,",
    "customers": "id,name,kind,birth_date,country,is_pep,on_watchlist,sanctioned\n"
    "C1,Maria Example,person,1980-02-11,ES,no,yes,no\nC2,Example Trading Ltd,company,,GB,no,no,no",
    "accounts": "id,customer_id,currency,opened_on\nA1,C1,USD,2019-06-30\nA2,C2,USD,2024-11-15",
    "identifiers": 'customer_id,kind,value\nC1,address,"9 Mill Lane, Leeds"\nC2,email,office@example.com',
    "ownership": "owner_id,company_id,share,control\nC1,C2,60,yes",
    "rates": "date,currency,rate\n2025-01-01,EUR,1.04\n2025-02-01,EUR,1.03",
    "countries": "country,level,source,date\nAQ,high,Our own policy,2025-01-01",
    "alerts": "id,customer_id,account_id,raised_on,rule,transaction_ids\nTM-1,C1,,2025-03-06,Large transfer,T1;T2",
    "outcomes": "customer_id,account_id,outcome,date\nC1,,explained,2024-09-30\n,A2,false positive,2025-01-15",
}
