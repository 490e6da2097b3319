# Words by which a model's sentence finds its statements, in English, German, French, Spanish, Italian, Dutch and
# Portuguese. Ids, names and figures need no glossary, so a sentence in another language still finds those.
words:
  paid: >
    pay pays paying sent send sends transferred outgoing outflow spent zahlte zahlt gezahlt überwies überwiesen sandte
    Ausgänge payé versé envoyé viré sorties pagó pagado envió enviado transfirió salidas pagato inviato betaalde pagou
  received: >
    receive incoming inflow got erhielt erhalten Eingänge eingegangen reçu entrées recibió recibido entradas ricevuto
    ontving ontvangen recebeu
  payment: >
    payments transaction transactions Zahlung Zahlungen Transaktion Transaktionen Buchungen paiement opération pago
    transacción transacciones operación operaciones movimiento pagamento pagamenti transazioni betaling betalingen
  wire: wired Überweisung Überweisungen virement transferencia bonifico bonifici overboeking
  cash: bar Bargeld Bareinzahlung Bareinzahlungen espèces liquide efectivo contanti contant dinheiro numerário
  card: Karte Kartenzahlung Kartenzahlungen carte tarjeta carta kaart cartão
  deposit: Einzahlung Einzahlungen dépôt depósito ingreso versamento versamenti storting
  withdrawal: withdrew withdrawn Abhebung Abhebungen retrait retiro retirada prelievo opname
  account: Konto Konten compte cuenta conto conti rekening rekeningen conta
  opened: eröffnet ouvert abierta abrió aperto geopend aberta
  born: birth birthday dob geboren Geburtsdatum né née naissance nació nacida nacido nacimiento nato nata nascido
  address: lives resides wohnt Adresse Anschrift habite vive dirección domicilio indirizzo adres woont endereço
  country: based Land Sitz pays país paese
  holds: >
    owns own owned stake hält besitzt Anteil détient possède posee participación detiene possiede bezit houdt detém
  owner: Eigentümer Eigentümerin propriétaire propietario propietaria titular titolare eigenaar proprietário
  beneficial: ubo Berechtigte Berechtigter berechtigt bénéficiaire beneficiario beneficiaria effettivo
  shared: shares share sharing teilt teilen gemeinsam partage partagé partagent comparte comparten condivide deelt
  device: Gerät appareil dispositivo apparaat
  phone: telephone Telefon Telefonnummer téléphone teléfono telefoonnummer telefone
  email: mail courriel correo
  ring: cycle circular loop Ringe Kreislauf Kreisläufe anneau boucle circuit anillo ciclo anello anelli ringen anel
  pattern: Muster schéma motif patrón patrones schemi patroon patronen padrão
  watchlisted: watchlist Beobachtungsliste surveillance vigilancia osservazione
  pep: PPE
  sanctioned: sanktioniert sanctionné sanctionnée sancionado sancionada sanzionato sanzionata gesanctioneerd
  sanctions: Sanktionsliste Sanktionslisten Sanktionen sanciones sanzioni sanctielijst sanções
  screened: screening geprüft Abgleich filtrage criblage cribado
  loaded: geladen chargée cargada caricata carregada
  blocked: gesperrt blockiert bloqué bloquée bloqueado bloqueada bloccato bloccata geblokkeerd
  alert: Alarm Alarme Warnung alerte alerta allerta melding
  largest: biggest größte größten höchste höchsten gros mayor maggiore grootste maior
  company: companies Firma Unternehmen Gesellschaft société entreprise empresa sociedad società bedrijf
  customer: client Kunde Kunden Kundin cliente clienti klant klanten
  reference: Verwendungszweck libellé concepto referencia causale
  days: Tage Tagen jours días giorni dagen
  score: Punkte Punktzahl puntuación punteggio
  "no": >
    not none never nothing kein keine keinen keinem keiner nicht aucun aucune pas ningún ninguna ninguno nessun nessuna
    non geen niet nenhum nenhuma não
  2: zwei deux dos twee dois duas
  3: drei trois tres tre drie
  4: vier quatre cuatro quattro quatro
  5: fünf cinq cinco cinque vijf
  6: sechs seis zes
  7: sieben siete sette zeven sete
  8: acht huit ocho oito
  9: neun neuf nueve nove negen
  10: zehn dix diez dieci tien
scales:
  1000: k thousand grand Tausend Tsd mil mille mila duizend
  1000000: m mn million millions Mio Millionen millón millones milione milioni miljoen milhão milhões
  1000000000: bn billion Mrd Milliarden milliard milliards miliardi miljard
idle: >
  a an and are as at be been by for from had has have he her here him his in is it its of on or she so that the their
  them there these they this those to was were which who with about around roughly also all any only very
  der die das den dem des ein eine einen und ist sind war von zu im am auf mit für hat le la les un une et est de du
  au aux en sur par pour el los las una es del al con por para que se il lo di da het een van op met os um uma
