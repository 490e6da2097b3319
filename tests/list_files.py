"""Invented entries, in the layouts of real lists."""

_UK = "Unique ID,Name 6,Name 1,Name 2,Name 3,Name 4,Name 5,Name type,Alias strength,Designation Type"
FILES = {
    "uk.csv": f"""Report Date: 10-Mar-2026
{_UK},Sanctions Imposed,D.O.B,IMO number
RUS1,VARNAK,Pyotr,,,,,Alias,Low quality a.k.a,Individual,Asset freeze|Travel Ban,dd/mm/1958,
RUS1,TOLSTOBROV,Pyotr,,,,,primary name,,Individual,Asset freeze|Travel Ban,dd/mm/1958,
RUS2,GREY SKUA,,,,,,Primary Name,,Ship,Shipping sanctions,,IMO9123457
""",
    "sdn.xml": """<sdnList xmlns="urn:any"><publshInformation><Publish_Date>04/02/2026</Publish_Date>
<Record_Count>1</Record_Count></publshInformation><sdnEntry><uid>7</uid><firstName>Ilse</firstName>
<lastName>DRAVOMIR</lastName><sdnType>Individual</sdnType><programList><program>SDGT</program></programList>
<idList><id><idType>Passport</idType><idNumber>K4471902</idNumber></id><id><idType>Gender</idType>
<idNumber>Female</idNumber></id></idList><akaList><aka><category>weak</category><lastName>ILKA</lastName></aka></akaList>
</sdnEntry></sdnList>""",
    "csl.csv": """_id,source,type,programs,name,end_date,alt_names,ids
a1,Entity List (EL) - Bureau of Industry and Security,,,Quorvex Optics Ltd,,Quorvex Lens; QV Optik,
9,Specially Designated Nationals (SDN) - Treasury,Individual,SDGT; IFSR,"ZAND, Omid",,,"IR, Z99230311, Passport"
""",
    "targets.csv": '''id,schema,name,aliases,dataset,last_seen
P1,Person,Marta Velderhoek,"""Velderhoek; Marta"";M. Velderhoek",Wikidata Politically Exposed Persons,2026-01-05
P2,Company,Brennock Arms,,EU Financial Sanctions Files;Wikidata Politically Exposed Persons,2026-01-05
''',
}
