<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="it" sourcelanguage="en">
  <context>
    <name>BridgeRisk</name>
    <message>
      <source>AS_OF must be a date, such as 2026-12-31. Its value is '{value}'.</source>
      <translation>AS_OF deve essere una data, come 2026-12-31. Il suo valore è '{value}'.</translation>
    </message>
    <message>
      <source>`model` must be a Model, such as study.model, or a path. Its type is {type}.</source>
      <translation>`model` deve essere un Model, come study.model, oppure un percorso. Il suo tipo è {type}.</translation>
    </message>
    <message>
      <source>`{parameter}` must be a dict whose keys are among: {names}.</source>
      <translation>`{parameter}` deve essere un dict con chiavi tra: {names}.</translation>
    </message>
    <message>
      <source>`mlp` must be an MLPClassifier fitted on the 28 or 27 published inputs. Its input count is {count}.</source>
      <translation>`mlp` deve essere un MLPClassifier addestrato sui 28 o 27 ingressi pubblicati. Il suo numero di ingressi è {count}.</translation>
    </message>
    <message>
      <source>`classes` must have one of {names} for each class of `mlp`. It is: {values}.</source>
      <translation>`classes` deve indicare una tra {names} per ogni classe di `mlp`. Contiene: {values}.</translation>
    </message>
    <message>
      <source>{function}() has no parameter `{name}`. Its parameters are: {names}.</source>
      <translation>{function}() non ha il parametro `{name}`. I suoi parametri sono: {names}.</translation>
    </message>
    <message>
      <source>Cannot write {path} ({reason}). Choose a folder that you can write to and that has room, and close the file in other programs.</source>
      <translation>Impossibile scrivere {path} ({reason}). Scegli una cartella in cui puoi scrivere e che abbia spazio, e chiudi il file negli altri programmi.</translation>
    </message>
    <message>
      <source>Cannot read {path}: {reason}.</source>
      <translation>Impossibile leggere {path}: {reason}.</translation>
    </message>
    <message>
      <source>{path} is larger than the limit of {limit} MB.</source>
      <translation>{path} supera il limite di {limit} MB.</translation>
    </message>
    <message>
      <source>{path} is cut short, damaged or not a JSON file ({reason}). Choose another file, or copy it again.</source>
      <translation>{path} è troncato, danneggiato o non è un file JSON ({reason}). Scegli un altro file o copialo di nuovo.</translation>
    </message>
    <message>
      <source>{path} has '{key}' twice in one place. Keep one.</source>
      <translation>In {path} '{key}' compare due volte nello stesso punto. Tienine una.</translation>
    </message>
    <message>
      <source>it is read-only</source>
      <translation>è di sola lettura</translation>
    </message>
    <message>
      <source>a folder and a file would have the same name</source>
      <translation>una cartella e un file avrebbero lo stesso nome</translation>
    </message>
    <message>
      <source>The run failed, and {path} could not be put back as it was ({reason}). Its earlier files are in {folder}.</source>
      <translation>L'esecuzione non è riuscita e non è stato possibile ripristinare {path} ({reason}). I file precedenti sono in {folder}.</translation>
    </message>
    <message>
      <source>it was cut short</source>
      <translation>la scrittura è rimasta incompleta</translation>
    </message>
    <message>
      <source>There is no field '{field}'. The layer has: {fields}.</source>
      <translation>Il campo '{field}' non esiste. Il layer contiene: {fields}.</translation>
    </message>
    <message>
      <source>You can settle this once in Plugins &gt; Bridge Risk &gt; Set up an inventory.</source>
      <translation>Puoi risolverlo una volta per tutte in Plugins &gt; Bridge Risk &gt; Configura un inventario.</translation>
    </message>
    <message>
      <source>This needs the Python package {package}, which cannot be loaded ({reason}). Install it with this command, and restart QGIS: {command}</source>
      <translation>Serve il pacchetto Python {package}, che non si riesce a caricare ({reason}). Installalo con questo comando e riavvia QGIS: {command}</translation>
    </message>
    <message>
      <source>This needs the Python package {package}, which cannot be loaded ({reason}). Open the OSGeo4W Shell from QGIS's group in the Start menu, run this command, and restart QGIS: {command}</source>
      <translation>Serve il pacchetto Python {package}, che non può essere caricato ({reason}). Apri la OSGeo4W Shell dal gruppo di QGIS nel menu Start, esegui questo comando e riavvia QGIS: {command}</translation>
    </message>
    <message>
      <source>{risk}: the model '{name}' does not compute this class from the defect level, so it cannot be forecast. Choose another RISK, or classify with the built-in model.</source>
      <translation>{risk}: il modello '{name}' non calcola questa classe dal livello di difettosità, quindi non si può prevederla. Scegli un altro RISK, o classifica con il modello integrato.</translation>
    </message>
    <message>
      <source>Bridges aged from an inspected defect level: {inspected}; from a recorded class: {recorded}; from the model's estimate: {estimated}.</source>
      <translation>Ponti previsti a partire da un livello di difettosità rilevato: {inspected}; da una classe registrata: {recorded}; dalla stima del modello: {estimated}.</translation>
    </message>
    <message>
      <source>YEARS must be a whole number from 0 to {max}. Its value is '{value}'.</source>
      <translation>YEARS deve essere un numero intero da 0 a {max}. Il suo valore è '{value}'.</translation>
    </message>
    <message>
      <source>In {year}: {expected:.1f} bridges expected in the High class (90% interval: {low:.0f} to {high:.0f}).</source>
      <translation>Nel {year}: {expected:.1f} ponti attesi in classe Alta (intervallo al 90%: da {low:.0f} a {high:.0f}).</translation>
    </message>
    <message>
      <source>date of the inspection</source>
      <translation>data dell'ispezione</translation>
    </message>
    <message>
      <source>data to age the recorded class</source>
      <translation>dati per far evolvere la classe registrata</translation>
    </message>
    <message>
      <source>Findings without a usable date, taken as of AS_OF: {count}. If they are older, their risk is understated.</source>
      <translation>Esiti senza una data utilizzabile, a cui si assegna AS_OF: {count}. Se sono più vecchi, il loro rischio è sottostimato.</translation>
    </message>
    <message>
      <source>Recorded classes that do not age, because the data to compute the class are missing: {count}.</source>
      <translation>Classi registrate che restano invariate, perché mancano i dati per calcolare la classe: {count}.</translation>
    </message>
    <message>
      <source>Bridges without a year of construction, aged as if {age} years old: {count}.</source>
      <translation>Ponti senza anno di costruzione, trattati come se avessero {age} anni: {count}.</translation>
    </message>
    <message>
      <source>Bridges without a class, whose risk is in no total: {count}.</source>
      <translation>Ponti senza classe, il cui rischio non è in alcun totale: {count}.</translation>
    </message>
    <message>
      <source>No maintenance</source>
      <translation>Senza manutenzione</translation>
    </message>
    <message>
      <source>Usual maintenance</source>
      <translation>Con la manutenzione abituale</translation>
    </message>
    <message>
      <source>Pairs of repeated inspections used: {count}. Your bridges worsen at {worsening:.2f} times the US rate, and improve at {repair:.2f} times.</source>
      <translation>Coppie di ispezioni ripetute usate: {count}. Rispetto ai ponti statunitensi, la velocità di degrado è moltiplicata per {worsening:.2f} e quella di miglioramento per {repair:.2f}.</translation>
    </message>
    <message>
      <source>Repeated inspections move up and down more than ageing explains. In about {fraction:.0%} of them the inspectors seem to disagree, which is not counted as ageing. Check the defect levels, and record any finished works.</source>
      <translation>Le ispezioni ripetute salgono e scendono più di quanto spieghi l'invecchiamento. In circa il {fraction:.0%} dei casi gli ispettori sembrano in disaccordo, e ciò non è contato come invecchiamento. Controlla i livelli di difettosità e registra gli interventi conclusi.</translation>
    </message>
    <message>
      <source>Pairs of repeated inspections used: 0, so the rates are those of an average US owner. Add earlier years with 'Add inspections' to update them.</source>
      <translation>Coppie di ispezioni ripetute usate: 0, quindi le velocità sono quelle di un gestore statunitense medio. Per aggiornarle, aggiungi gli anni precedenti con 'Aggiungi le ispezioni'.</translation>
    </message>
    <message>
      <source>{name} must be one of: {names}.</source>
      <translation>{name} deve essere uno tra: {names}.</translation>
    </message>
    <message>
      <source>`y` must be one column. Its shape is {shape}.</source>
      <translation>`y` deve essere una sola colonna. Le sue dimensioni sono {shape}.</translation>
    </message>
    <message>
      <source>`y` must have a label in every row, and one spelling for each class.</source>
      <translation>`y` deve avere un'etichetta in ogni riga e una sola grafia per ogni classe.</translation>
    </message>
    <message>
      <source>Labels numbered from 0 do not say which class is which. For a model to keep, fit on L to H or on 1 to 5.</source>
      <translation>Le etichette numerate da 0 non dicono a quale classe corrispondono. Per un modello da conservare, addestra con etichette da L a H o da 1 a 5.</translation>
    </message>
    <message>
      <source>Bridges that can get no class: {count} ({reason}).</source>
      <translation>Ponti che non possono ricevere una classe: {count} ({reason}).</translation>
    </message>
    <message>
      <source>unknown</source>
      <translation>ignoto</translation>
    </message>
    <message>
      <source>Same data: the model or the rulebook differs</source>
      <translation>Stessi dati: sono diversi il modello o le regole</translation>
    </message>
    <message>
      <source>Its code, owner and name identify no single earlier bridge</source>
      <translation>Codice, ente e nome non individuano un solo ponte precedente</translation>
    </message>
    <message>
      <source>Unknown: the earlier layer's data no longer give its class</source>
      <translation>Non nota: i dati del layer precedente non danno più la sua classe</translation>
    </message>
    <message>
      <source>The layer no longer says which risk the scenario '{scenario}' is of. Set PREFIX to the results of that risk: {prefixes}.</source>
      <translation>Il layer non indica più a quale rischio si riferisce lo scenario '{scenario}'. Imposta PREFIX sui risultati di quel rischio: {prefixes}.</translation>
    </message>
    <message>
      <source>The results '{prefix}' ({risk}) and '{other_prefix}' ({other_risk}) are of different risks, and cannot be compared. Classify both with the same RISKS.</source>
      <translation>I risultati '{prefix}' ({risk}) e '{other_prefix}' ({other_risk}) riguardano rischi diversi e non sono confrontabili. Classifica entrambi con gli stessi RISKS.</translation>
    </message>
    <message>
      <source>Not in the earlier layer</source>
      <translation>Assente dal layer precedente</translation>
    </message>
    <message>
      <source>Not explained: its attributes or the model have changed. Classify it again.</source>
      <translation>Nessuna spiegazione: gli attributi o il modello sono cambiati. Classificalo di nuovo.</translation>
    </message>
    <message>
      <source>No class: {reason}.</source>
      <translation>Nessuna classe: {reason}.</translation>
    </message>
    <message>
      <source>The owner recorded class {name}.</source>
      <translation>Il gestore ha registrato la classe {name}.</translation>
    </message>
    <message>
      <source>{risk} is High, which makes this class High.</source>
      <translation>{risk}: la classe è Alta, quindi è Alta anche questa.</translation>
    </message>
    <message>
      <source>Superseded: {message}.</source>
      <translation>Dato superato: {message}.</translation>
    </message>
    <message>
      <source>The owner recorded class {recorded}; its attributes alone suggest {name} ({chance:.0%}).</source>
      <translation>Il gestore ha registrato la classe {recorded}; i soli attributi suggeriscono {name} ({chance:.0%}).</translation>
    </message>
    <message>
      <source>Class {name}.</source>
      <translation>Classe {name}.</translation>
    </message>
    <message>
      <source>Most probably class {name} ({chance:.0%}).</source>
      <translation>Classe più probabile {name} ({chance:.0%}).</translation>
    </message>
    <message>
      <source>ground shaking (PGA {value})</source>
      <translation>scuotimento del suolo (PGA {value})</translation>
    </message>
    <message>
      <source>soft ground (category {value})</source>
      <translation>terreno soffice (categoria {value})</translation>
    </message>
    <message>
      <source>steep ground ({value})</source>
      <translation>terreno ripido ({value})</translation>
    </message>
    <message>
      <source>the deck's material ({value})</source>
      <translation>materiale dell'impalcato ({value})</translation>
    </message>
    <message>
      <source>its static scheme ({value})</source>
      <translation>schema statico ({value})</translation>
    </message>
    <message>
      <source>its maximum span ({value})</source>
      <translation>luce massima ({value})</translation>
    </message>
    <message>
      <source>several spans ({value})</source>
      <translation>più campate ({value})</translation>
    </message>
    <message>
      <source>no seismic design</source>
      <translation>assenza di progettazione sismica</translation>
    </message>
    <message>
      <source>a deck that is not continuous</source>
      <translation>impalcato non continuo</translation>
    </message>
    <message>
      <source>an irregular structure</source>
      <translation>struttura irregolare</translation>
    </message>
    <message>
      <source>its defects ({value})</source>
      <translation>difettosità ({value})</translation>
    </message>
    <message>
      <source>a long mean span</source>
      <translation>grande luce media</translation>
    </message>
    <message>
      <source>heavy traffic ({value})</source>
      <translation>traffico intenso ({value})</translation>
    </message>
    <message>
      <source>heavy goods traffic ({value})</source>
      <translation>traffico pesante ({value})</translation>
    </message>
    <message>
      <source>heavy goods traffic per lane ({value})</source>
      <translation>il traffico pesante per corsia ({value})</translation>
    </message>
    <message>
      <source>the loads that it allows ({value})</source>
      <translation>carichi ammessi (classe {value})</translation>
    </message>
    <message>
      <source>an old design code (class {value})</source>
      <translation>norma di progetto datata (classe {value})</translation>
    </message>
    <message>
      <source>its year of construction ({value})</source>
      <translation>anno di costruzione ({value})</translation>
    </message>
    <message>
      <source>its year of major works ({value})</source>
      <translation>anno dell'ultimo intervento significativo ({value})</translation>
    </message>
    <message>
      <source>Gerber joints</source>
      <translation>Selle Gerber</translation>
    </message>
    <message>
      <source>sea or de-icing salts</source>
      <translation>salsedine o sali antigelo</translation>
    </message>
    <message>
      <source>no alternative route</source>
      <translation>assenza di alternative stradali</translation>
    </message>
    <message>
      <source>what it crosses ({value})</source>
      <translation>ostacolo scavalcato ({value})</translation>
    </message>
    <message>
      <source>frequent pedestrians</source>
      <translation>frequente passaggio di pedoni</translation>
    </message>
    <message>
      <source>the grade of what it crosses ({value})</source>
      <translation>classe dell'ente scavalcato ({value})</translation>
    </message>
    <message>
      <source>its strategic role</source>
      <translation>ruolo strategico</translation>
    </message>
    <message>
      <source>worse defects</source>
      <translation>difetti più gravi</translation>
    </message>
    <message>
      <source>heavier traffic</source>
      <translation>traffico più intenso</translation>
    </message>
    <message>
      <source>more goods traffic</source>
      <translation>più traffico pesante</translation>
    </message>
    <message>
      <source>fewer lanes</source>
      <translation>meno corsie</translation>
    </message>
    <message>
      <source>heavier permitted loads</source>
      <translation>carichi ammessi più elevati</translation>
    </message>
    <message>
      <source>an older design code</source>
      <translation>una norma di progetto più vecchia</translation>
    </message>
    <message>
      <source>a more vulnerable material</source>
      <translation>un materiale più vulnerabile</translation>
    </message>
    <message>
      <source>a more vulnerable static scheme</source>
      <translation>uno schema statico più vulnerabile</translation>
    </message>
    <message>
      <source>a more important crossing</source>
      <translation>un ente scavalcato più importante</translation>
    </message>
    <message>
      <source>soft ground</source>
      <translation>un terreno soffice</translation>
    </message>
    <message>
      <source>a strategic role</source>
      <translation>un ruolo strategico</translation>
    </message>
    <message>
      <source>a less favourable value of '{name}'</source>
      <translation>un valore meno favorevole di '{name}'</translation>
    </message>
    <message>
      <source>{attribute} suggests {inference}.</source>
      <translation>{attribute} fa supporre {inference}.</translation>
    </message>
    <message>
      <source>{0} and {1}</source>
      <translation>{0} e {1}</translation>
    </message>
    <message>
      <source>{0}, {1} and {2}</source>
      <translation>{0}, {1} e {2}</translation>
    </message>
    <message>
      <source>Its size ({value} long)</source>
      <translation>La dimensione ({value} di lunghezza)</translation>
    </message>
    <message>
      <source>{risk} probably reaches it too.</source>
      <translation>Probabilmente la raggiunge anche: {risk}.</translation>
    </message>
    <message>
      <source>Nothing that is known raises its risk much.</source>
      <translation>Nulla di ciò che è noto ne aumenta molto il rischio.</translation>
    </message>
    <message>
      <source>No single known attribute accounts for it.</source>
      <translation>Nessun attributo noto la spiega da solo.</translation>
    </message>
    <message>
      <source>Its risk is raised most by {reasons}.</source>
      <translation>Il rischio è aumentato soprattutto da: {reasons}.</translation>
    </message>
    <message>
      <source>Its risk is also raised by {reasons}.</source>
      <translation>Il rischio è aumentato anche da: {reasons}.</translation>
    </message>
    <message>
      <source>{risk} is recorded as {name}.</source>
      <translation>{risk}: classe registrata {name}.</translation>
    </message>
    <message>
      <source>{risk} drives this class.</source>
      <translation>Determina questa classe: {risk}.</translation>
    </message>
    <message>
      <source>unknown, averaged over similar bridges</source>
      <translation>dato ignoto, mediato su ponti simili</translation>
    </message>
    <message>
      <source>{code} (our choice: no code newer than the bridge or its last major works)</source>
      <translation>{code} (scelta nostra: nessuna norma più recente del ponte o del suo ultimo intervento significativo)</translation>
    </message>
    <message>
      <source>no class</source>
      <translation>nessuna classe</translation>
    </message>
    <message>
      <source>not given</source>
      <translation>non indicato</translation>
    </message>
    <message>
      <source>Table {name}.</source>
      <translation>Tabella {name}.</translation>
    </message>
    <message>
      <source>Our choice: {choice}</source>
      <translation>Scelta nostra: {choice}</translation>
    </message>
    <message>
      <source>Earlier record</source>
      <translation>Dato registrato in precedenza</translation>
    </message>
    <message>
      <source>Superseded</source>
      <translation>Superato</translation>
    </message>
    <message>
      <source>Recorded by the owner</source>
      <translation>Registrata dal gestore</translation>
    </message>
    <message>
      <source>recorded</source>
      <translation>registrata</translation>
    </message>
    <message>
      <source>assumed</source>
      <translation>ipotesi</translation>
    </message>
    <message>
      <source>estimated</source>
      <translation>stimata</translation>
    </message>
    <message>
      <source>Never</source>
      <translation>Mai</translation>
    </message>
    <message>
      <source>no other route</source>
      <translation>nessun altro percorso</translation>
    </message>
    <message>
      <source>the part cut off reaches the edge of the road layer</source>
      <translation>la parte isolata raggiunge il bordo del layer delle strade</translation>
    </message>
    <message>
      <source>no other route; some places cut off have no population</source>
      <translation>nessun altro percorso; di alcune località isolate manca la popolazione</translation>
    </message>
    <message>
      <source>no other route; who is cut off depends on gaps in the road layer</source>
      <translation>nessun altro percorso; chi resta isolato dipende da interruzioni nel layer delle strade</translation>
    </message>
    <message>
      <source>the way round depends on a possible error in the road layer</source>
      <translation>la deviazione dipende da un possibile errore nel layer delle strade</translation>
    </message>
    <message>
      <source>the way round may be much shorter, through a possible error in the road layer</source>
      <translation>la deviazione può essere molto più breve, per un possibile errore nel layer delle strade</translation>
    </message>
    <message>
      <source>the part cut off reaches the edge of the road layer, and may join the rest here</source>
      <translation>la parte isolata raggiunge il bordo del layer delle strade e può ricollegarsi qui</translation>
    </message>
    <message>
      <source>'{field}' is for a return period of {years} years. Choose the map or the field for 475 years, which is 10% in 50 years.</source>
      <translation>'{field}' si riferisce a un tempo di ritorno di {years} anni. Scegli la mappa o il campo per 475 anni, cioè il 10% in 50 anni.</translation>
    </message>
    <message>
      <source>Name the field with the PGA for 475 years in HAZARD_FIELD. The grid has: {fields}.</source>
      <translation>Indica in HAZARD_FIELD il campo con la PGA per 475 anni. Il reticolo contiene: {fields}.</translation>
    </message>
    <message>
      <source>'{field}' holds no PGA above zero. Choose another field or band in HAZARD_FIELD.</source>
      <translation>'{field}' non contiene PGA maggiori di zero. Scegli un altro campo o un'altra banda in HAZARD_FIELD.</translation>
    </message>
    <message>
      <source>The highest PGA in '{field}' is {peak:.3g} g, but Italy's map for 475 years reaches 0.28 g. It seems to be for another return period: choose the one for 10% in 50 years. If this is another study, confirm its unit in PGA_UNIT.</source>
      <translation>La PGA più alta in '{field}' è {peak:.3g} g, ma la mappa italiana per 475 anni arriva a 0,28 g. Sembra riferita a un altro tempo di ritorno: scegli quella del 10% in 50 anni. Se è un altro studio, confermane l'unità in PGA_UNIT.</translation>
    </message>
    <message>
      <source>HAZARD needs at least four nodes with a position and a PGA, but has {count}.</source>
      <translation>HAZARD richiede almeno quattro nodi con posizione e PGA, ma ne ha {count}.</translation>
    </message>
    <message>
      <source>HAZARD has several values for the node at {lon:.4f} {lat:.4f}. Keep only the rows for 475 years and the 50th percentile.</source>
      <translation>HAZARD ha più valori per il nodo in {lon:.4f} {lat:.4f}. Tieni solo le righe per 475 anni e il 50° percentile.</translation>
    </message>
    <message>
      <source>no road nearby</source>
      <translation>nessuna strada vicina</translation>
    </message>
    <message>
      <source>several roads fit</source>
      <translation>più strade possibili</translation>
    </message>
    <message>
      <source>the mapped bridge carries a road of another name</source>
      <translation>il ponte in mappa porta una strada con un altro nome</translation>
    </message>
    <message>
      <source>the mapped bridge carries a path, a track or a railway</source>
      <translation>il ponte in mappa porta un sentiero, una pista o una ferrovia</translation>
    </message>
    <message>
      <source>the nearest road is closed to traffic or not built</source>
      <translation>la strada più vicina è chiusa al traffico o non realizzata</translation>
    </message>
    <message>
      <source>not covered by {maps}</source>
      <translation>non coperto da {maps}</translation>
    </message>
    <message>
      <source>SOIL_MAP ('{name}') does not hold Vs30 in m/s. For soil categories, give polygons.</source>
      <translation>SOIL_MAP ('{name}') non contiene Vs30 in m/s. Per le categorie di sottosuolo, indica dei poligoni.</translation>
    </message>
    <message>
      <source>'{field}' is another classification of soils, such as the hydrologic groups. Its letters are not the seismic categories A to E. Give a seismic map as SOIL_MAP.</source>
      <translation>'{field}' è un'altra classificazione dei suoli, come i gruppi idrologici. Le sue lettere non sono le categorie sismiche da A a E. Indica una mappa sismica in SOIL_MAP.</translation>
    </message>
    <message>
      <source>No single field is clearly the seismic soil category, A to E. If the map has one, name it in SOIL_FIELD. The map has: {fields}.</source>
      <translation>Nessun campo è con certezza la categoria sismica di sottosuolo, da A a E. Se la mappa ne ha uno, indicalo in SOIL_FIELD. La mappa ha: {fields}.</translation>
    </message>
    <message>
      <source>{field}: {count} bridges keep the value of an earlier map. To start again, delete that field.</source>
      <translation>{field}: {count} ponti mantengono il valore di una mappa precedente. Per ripartire da zero, elimina quel campo.</translation>
    </message>
    <message>
      <source>{field}: {count} bridges keep your own value. For {differing} of them the map says otherwise.</source>
      <translation>{field}: {count} ponti mantengono il tuo valore. Per {differing} di essi la mappa dice altro.</translation>
    </message>
    <message>
      <source>gap of {metres:.2g} m at {location}</source>
      <translation>interruzione di {metres:.2g} m a {location}</translation>
    </message>
    <message>
      <source>crossing with no junction at {location}</source>
      <translation>incrocio senza nodo a {location}</translation>
    </message>
    <message>
      <source>No bridge can be classified ({reasons}).</source>
      <translation>Nessun ponte può essere classificato ({reasons}).</translation>
    </message>
    <message>
      <source>{estimated} bridges estimated, {tables} from the tables alone, {recorded} recorded, {none} without a class. By class: {classes}.</source>
      <translation>Ponti stimati: {estimated}; dalle sole tabelle: {tables}; registrati: {recorded}; senza classe: {none}. Per classe: {classes}.</translation>
    </message>
    <message>
      <source>not recorded</source>
      <translation>non registrato</translation>
    </message>
    <message>
      <source>Map PGA, or get it with 'Add PGA'.</source>
      <translation>Associa PGA, oppure ricavala con 'Aggiungi la PGA'.</translation>
    </message>
    <message>
      <source>Map at least one of {names}.</source>
      <translation>Associa almeno uno tra {names}.</translation>
    </message>
    <message>
      <source>Map {name}, or give a rulebook that computes this class.</source>
      <translation>Associa {name}, oppure fornisci regole che calcolino questa classe.</translation>
    </message>
    <message>
      <source>{risk}: bridges without this class: {reasons}.</source>
      <translation>{risk}: ponti senza questa classe: {reasons}.</translation>
    </message>
    <message>
      <source>{risk}: bridges whose record is superseded by a newer finding or a scenario: {count}. Their class is computed again, and marked in {field}.</source>
      <translation>{risk}: ponti il cui dato registrato è superato da un esito più recente o da uno scenario: {count}. La loro classe è ricalcolata e segnalata in {field}.</translation>
    </message>
    <message>
      <source>{risk}: recorded classes that the bridge's own facts make impossible: {count}. They are kept, and marked in {field} and on the map.</source>
      <translation>{risk}: classi registrate che i dati del ponte rendono impossibili: {count}. Sono mantenute, e segnalate in {field} e sulla mappa.</translation>
    </message>
    <message>
      <source>The model '{name}' cannot give this class: {risk}. Use the built-in model, or train one with the guided method.</source>
      <translation>Il modello '{name}' non può dare questa classe: {risk}. Usa il modello integrato, oppure addestrane uno con il metodo guidato.</translation>
    </message>
    <message>
      <source>about {expected}, likely {low} to {high}</source>
      <translation>circa {expected}, probabilmente da {low} a {high}</translation>
    </message>
    <message>
      <source>{path} is not a Bridge Risk model. Choose a file saved by 'Train a model'.</source>
      <translation>{path} non è un modello di Bridge Risk. Scegli un file salvato da 'Addestra un modello'.</translation>
    </message>
    <message>
      <source>{path} was saved by a newer Bridge Risk (format version {version}). Update the plugin to open it.</source>
      <translation>{path} è stato salvato da una versione più recente di Bridge Risk (formato {version}). Aggiorna il plugin per aprirlo.</translation>
    </message>
    <message>
      <source>an array has the wrong shape: {actual}, expected {expected}</source>
      <translation>una matrice ha dimensioni errate: {actual} invece di {expected}</translation>
    </message>
    <message>
      <source>The model file {path} is damaged ({reason}). Copy it again, or train the model again.</source>
      <translation>Il file del modello {path} è danneggiato ({reason}). Copialo di nuovo o ripeti l'addestramento.</translation>
    </message>
    <message>
      <source>The rulebook {path} cannot be used ({reason}). Start from a copy of {original}.</source>
      <translation>Il file delle regole {path} non è utilizzabile ({reason}). Parti da una copia di {original}.</translation>
    </message>
    <message>
      <source>it holds NaN or infinite numbers</source>
      <translation>contiene valori NaN o infiniti</translation>
    </message>
    <message>
      <source>it holds no steps, facts or risks</source>
      <translation>non contiene passi, fatti o rischi</translation>
    </message>
    <message>
      <source>it is a model, which goes in MODEL</source>
      <translation>è un modello, che va indicato in MODEL</translation>
    </message>
    <message>
      <source>'shares' of {name} must be non-negative and sum to 1</source>
      <translation>i valori 'shares' di {name} devono essere non negativi e avere somma 1</translation>
    </message>
    <message>
      <source>The prefix {prefix} stands for another class: {other}. Leave PREFIX empty, and these results ({risk}) get the prefix {own}.</source>
      <translation>Il prefisso {prefix} indica un'altra classe: {other}. Lascia vuoto PREFIX, e questi risultati ({risk}) avranno il prefisso {own}.</translation>
    </message>
    <message>
      <source>This model gives its classes without a rulebook, so it cannot take another one. Leave TABLES empty, or use the built-in model or a guided one.</source>
      <translation>Questo modello dà le classi senza regole, quindi non può usarne altre. Lascia vuoto TABLES, oppure usa il modello integrato o uno guidato.</translation>
    </message>
    <message>
      <source>The results '{prefix}' of {parameter} come from the built-in model of another Bridge Risk release, whose estimates differ. Run 'Classify bridges' on that layer again.</source>
      <translation>I risultati '{prefix}' di {parameter} provengono dal modello integrato di un'altra versione di Bridge Risk, le cui stime sono diverse. Esegui di nuovo 'Classifica i ponti' su quel layer.</translation>
    </message>
    <message>
      <source>{risk} only, screening estimate</source>
      <translation>{risk} soltanto, stima preliminare</translation>
    </message>
    <message>
      <source>The layer has several classes ({prefixes}). That of its plan, '{prefix}', is used: set {name} for another.</source>
      <translation>Il layer ha più classi ({prefixes}). Viene usata quella del suo piano, '{prefix}': imposta {name} per un'altra.</translation>
    </message>
    <message>
      <source>The layer has several classes. Set {name} to one of: {choices}.</source>
      <translation>Il layer ha più classi. Imposta {name} su una tra: {choices}.</translation>
    </message>
    <message>
      <source>The layer has several classes ({prefixes}). The seismic one is used: set {name} for another.</source>
      <translation>Il layer ha più classi ({prefixes}). Si usa quella sismica: imposta {name} per sceglierne un'altra.</translation>
    </message>
    <message>
      <source>Screening estimate of another label, not of seismic risk</source>
      <translation>Stima preliminare di un'altra etichetta, non del rischio sismico</translation>
    </message>
    <message>
      <source>Forecast from US rates of deterioration, screening estimate</source>
      <translation>Previsione da velocità di degrado statunitensi, stima preliminare</translation>
    </message>
    <message>
      <source>Highest of the classes that each bridge has, not the overall class</source>
      <translation>La più alta delle classi di ogni ponte, non la classe complessiva</translation>
    </message>
    <message>
      <source>{risk}, where it is recorded or follows from the tables</source>
      <translation>{risk}, dove è registrata o discende dalle tabelle</translation>
    </message>
    <message>
      <source>{risk} only, from the owner's records or rulebook</source>
      <translation>{risk} soltanto, dai dati o dalle regole del gestore</translation>
    </message>
    <message>
      <source>The layer has no field '{field}'. Run 'Classify bridges' on it first, or check PREFIX.</source>
      <translation>Il layer non ha il campo '{field}'. Esegui prima 'Classifica i ponti', o controlla PREFIX.</translation>
    </message>
    <message>
      <source>Class '{prefix}'</source>
      <translation>Classe '{prefix}'</translation>
    </message>
    <message>
      <source>{low} to {high}</source>
      <translation>da {low} a {high}</translation>
    </message>
    <message>
      <source>{low} or {high}</source>
      <translation>{low} o {high}</translation>
    </message>
    <message>
      <source>Defect</source>
      <translation>Difetto</translation>
    </message>
    <message>
      <source>span {number}</source>
      <translation>campata {number}</translation>
    </message>
    <message>
      <source>{day}: the engineer's level, {level}, is used. The defects propose {proposed}, for {defect}.</source>
      <translation>{day}: si usa il livello del tecnico, {level}. Dai difetti il livello proposto è {proposed}, per {defect}.</translation>
    </message>
    <message>
      <source>The table '{table}' needs one column with {what}. Which of these is it: {fields}? Say so in COLUMNS, as in {example}.</source>
      <translation>La tabella '{table}' deve avere una colonna con {what}. Quale di queste è: {fields}? Indicalo in COLUMNS, come in {example}.</translation>
    </message>
    <message>
      <source>{name}: '{value}' is not one of {values}. The level allows for every value.</source>
      <translation>{name}: '{value}' non è tra {values}. Il livello tiene conto di ogni valore possibile.</translation>
    </message>
    <message>
      <source>CATALOGUE needs a column of defects and one of G, headed such as Difetto and G. Its columns are: {fields}.</source>
      <translation>CATALOGUE richiede una colonna dei difetti e una di G, con intestazioni come Difetto e G. Le sue colonne sono: {fields}.</translation>
    </message>
    <message>
      <source>{path} was not found.</source>
      <translation>Impossibile trovare {path}.</translation>
    </message>
    <message>
      <source>CATALOGUE: the defect '{name}' has the G '{value}'. Give each defect a name and a G from 1 to 5.</source>
      <translation>CATALOGUE: il difetto '{name}' ha G '{value}'. Assegna a ogni difetto un nome e un G da 1 a 5.</translation>
    </message>
    <message>
      <source>The defect has no G. The level allows for every value.</source>
      <translation>Il difetto non ha G. Il livello tiene conto di ogni valore possibile.</translation>
    </message>
    <message>
      <source>The state is not understood. The defect counts as present.</source>
      <translation>Lo stato non è riconosciuto. Il difetto conta come presente.</translation>
    </message>
    <message>
      <source>The defect is marked NA or NP, but also as found. The level allows for both.</source>
      <translation>Il difetto è segnato NA o NP, ma anche come rilevato. Il livello tiene conto di entrambi i casi.</translation>
    </message>
    <message>
      <source>The defect of the last visit was not confirmed. It counts as present.</source>
      <translation>Il difetto dell'ultima visita non è stato confermato. Conta come presente.</translation>
    </message>
    <message>
      <source>The defect has no usable date. The level of {day} allows for it.</source>
      <translation>Il difetto non ha una data utilizzabile. Il livello del {day} ne tiene conto.</translation>
    </message>
    <message>
      <source>INPUT already holds inspections made after AS_OF. To go back in time, add the tables to the original census.</source>
      <translation>INPUT contiene già ispezioni successive a AS_OF. Per tornare indietro nel tempo, aggiungi le tabelle al censimento originale.</translation>
    </message>
    <message>
      <source>The row does not count as an inspection.</source>
      <translation>La riga non conta come ispezione.</translation>
    </message>
    <message>
      <source>The row has no date and no finding.</source>
      <translation>La riga non ha né data né esiti.</translation>
    </message>
    <message>
      <source>The row has no date, and is not used.</source>
      <translation>La riga non ha data e non è usata.</translation>
    </message>
    <message>
      <source>'{day}' is not a certain date. The row is not used.</source>
      <translation>'{day}' non è una data certa. La riga non è usata.</translation>
    </message>
    <message>
      <source>'{day}' is after {as_of}. The row is not used.</source>
      <translation>'{day}' è dopo il {as_of}. La riga non è usata.</translation>
    </message>
    <message>
      <source>'{day}' is read as a date range. The row's findings are used, but it sets no date of inspection.</source>
      <translation>'{day}' è letto come intervallo di date. Gli esiti della riga sono usati, ma non fissano una data di ispezione.</translation>
    </message>
    <message>
      <source>No row of INSPECTIONS can be used, so nothing was written.</source>
      <translation>Nessuna riga di INSPECTIONS è utilizzabile, quindi non è stato scritto nulla.</translation>
    </message>
    <message>
      <source>To override it, type the value in the output's field {field}.</source>
      <translation>Per imporre un valore, scrivilo nel campo {field} del risultato.</translation>
    </message>
    <message>
      <source>{problem}: {count}. The first is row {row} of '{table}'. {detail}</source>
      <translation>{problem}: {count}. Il primo caso è la riga {row} di '{table}'. {detail}</translation>
    </message>
    <message>
      <source>The level is used, but without its date it sets no date of inspection.</source>
      <translation>Il livello viene usato, ma senza la sua data non fissa alcuna data di ispezione.</translation>
    </message>
    <message>
      <source>{name}: '{value}' is not understood, and is not used.</source>
      <translation>{name}: '{value}' non è stato compreso e non è usato.</translation>
    </message>
    <message>
      <source>The column '{field}' is not read. Name it in COLUMNS, as in {field}=defect_level or {field}=ignore.</source>
      <translation>La colonna '{field}' non viene letta. Indicala in COLUMNS, ad esempio {field}=defect_level o {field}=ignore.</translation>
    </message>
    <message>
      <source>{name}: {value} here, but another row of the same day differs. The worse, {other}, is used.</source>
      <translation>{name}: qui {value}, ma un'altra riga dello stesso giorno è diversa. Si usa il valore peggiore, {other}.</translation>
    </message>
    <message>
      <source>{name}: {value} here, but another row of the same day differs. Neither is used.</source>
      <translation>{name}: qui {value}, ma un'altra riga dello stesso giorno è diversa. Nessuno dei due valori è usato.</translation>
    </message>
    <message>
      <source>{name}: edited from '{previous}' to '{value}'. The current value is '{current}'.</source>
      <translation>{name}: modifica da '{previous}' a '{value}'. Il valore attuale è '{current}'.</translation>
    </message>
    <message>
      <source>{name}: the dates do not show whether {current} or {other} is newer. {current} is used.</source>
      <translation>{name}: le date non indicano se sia più recente {current} o {other}. Si usa {current}.</translation>
    </message>
    <message>
      <source>The field {field} has been edited or cut short, at '{text}'. Add the inspections to the original census again.</source>
      <translation>Il campo {field} è stato modificato o troncato, in '{text}'. Aggiungi di nuovo le ispezioni al censimento originale.</translation>
    </message>
    <message>
      <source>A row of INPUT has inspections but no code. Restore its code, or check CODE.</source>
      <translation>Una riga di INPUT ha ispezioni ma non ha un codice. Ripristina il codice, o controlla CODE.</translation>
    </message>
    <message>
      <source>The column '{field}' names several coordinate systems: {names}.</source>
      <translation>La colonna '{field}' indica più sistemi di riferimento: {names}.</translation>
    </message>
    <message>
      <source>The coordinates in {fields} are stored as times, which an XLS file gives only up to 24.</source>
      <translation>Le coordinate in {fields} sono memorizzate come orari, che un file XLS restituisce solo fino a 24.</translation>
    </message>
    <message>
      <source>Convert the coordinates to one, or split the table.</source>
      <translation>Converti le coordinate in un solo sistema, o dividi la tabella.</translation>
    </message>
    <message>
      <source>Save it as XLSX.</source>
      <translation>Salvalo come XLSX.</translation>
    </message>
    <message>
      <source>{fields} could each hold the position.</source>
      <translation>{fields} potrebbero tutte contenere la posizione.</translation>
    </message>
    <message>
      <source>Choose in X_FIELD and Y_FIELD of 'Import a table of bridges'.</source>
      <translation>Scegli in X_FIELD e Y_FIELD di 'Importa una tabella di ponti'.</translation>
    </message>
    <message>
      <source>Row {first} seems to continue in row {last}, after a line break inside a cell. Join them, or put quotation marks around the cell. If they are separate rows, give each as many separators as the header.</source>
      <translation>La riga {first} sembra continuare nella riga {last}, dopo un a capo dentro una cella. Uniscile, o metti la cella tra virgolette. Se sono righe distinte, dai a ciascuna tanti separatori quanti ne ha l'intestazione.</translation>
    </message>
    <message>
      <source>Row {row} heads a second table, whose columns are in another order. Move that table to a sheet or a file of its own.</source>
      <translation>La riga {row} è l'intestazione di una seconda tabella, con le colonne in un altro ordine. Sposta quella tabella in un foglio o in un file a parte.</translation>
    </message>
    <message>
      <source>Row {row} has more cells than the header, so its values may be in the wrong columns. Put quotation marks around values that hold the separator, or save the file with semicolons.</source>
      <translation>La riga {row} ha più celle dell'intestazione, quindi i valori potrebbero trovarsi nelle colonne sbagliate. Metti tra virgolette i valori che contengono il separatore, o salva il file con il punto e virgola.</translation>
    </message>
    <message>
      <source>'{field}' must be a column with one value for each bridge, such as [30, 12.5]. For one bridge, give a list of one value.</source>
      <translation>'{field}' deve essere una colonna con un valore per ogni ponte, come [30, 12.5]. Per un solo ponte, indica una lista con un solo valore.</translation>
    </message>
    <message>
      <source>The data must be a DataFrame, a dict of columns or a non-empty list of dicts, with headers such as max_span and pga. Its type is {type}.</source>
      <translation>I dati devono essere un DataFrame, un dict di colonne o una lista non vuota di dict, con intestazioni come max_span e pga. Il loro tipo è {type}.</translation>
    </message>
    <message>
      <source>The header '{field}' has several columns, or a 2-D array. Keep one column under it.</source>
      <translation>L'intestazione '{field}' ha più colonne, o un array a due dimensioni. Lascia una sola colonna con questo nome.</translation>
    </message>
    <message>
      <source>Give columns of equal length, named after the attributes, such as max_span and pga. Lengths of the recognised columns: {lengths}.</source>
      <translation>Fornisci colonne di uguale lunghezza, con i nomi degli attributi, come max_span e pga. Lunghezze delle colonne riconosciute: {lengths}.</translation>
    </message>
    <message>
      <source>The index of the column '{field}' is in a different order from the first column's. Join the columns in a DataFrame, which aligns them.</source>
      <translation>L'indice della colonna '{field}' ha un ordine diverso da quello della prima colonna. Unisci le colonne in un DataFrame, che le allinea.</translation>
    </message>
    <message>
      <source>The mapping has the key '{key}', which is not an attribute.</source>
      <translation>In mapping c'è la chiave '{key}', che non è un attributo.</translation>
    </message>
    <message>
      <source>The setup gives {name} as an expression, which only QGIS can evaluate. Compute it as a column, and name that in mapping.</source>
      <translation>La configurazione dà {name} come espressione, che solo QGIS può calcolare. Calcolala in una colonna e indica quella in mapping.</translation>
    </message>
    <message>
      <source>{path} has no column for item {item}. Choose one of the National Bridge Inventory's comma-delimited files. Those in the newer SNBI format are not read: choose the same year's file in the older format, or save the records as CSV and use 'Import a table of bridges'.</source>
      <translation>{path} non ha una colonna per la voce {item}. Scegli uno dei file delimitati da virgole del National Bridge Inventory. Quelli nel nuovo formato SNBI non vengono letti: scegli il file dello stesso anno nel formato precedente, oppure salva i record come CSV e usa 'Importa una tabella di ponti'.</translation>
    </message>
    <message>
      <source>Row {row} is cut short or damaged. Download the file again.</source>
      <translation>La riga {row} è troncata o danneggiata. Scarica di nuovo il file.</translation>
    </message>
    <message>
      <source>A cell is longer than the limit of {limit} characters ({location}). Shorten it, or look for a quotation mark that is never closed.</source>
      <translation>Una cella supera il limite di {limit} caratteri ({location}). Accorciala, o cerca delle virgolette aperte e mai chiuse.</translation>
    </message>
    <message>
      <source>{path} is damaged, protected by a password, or not the kind of file that its name says. Save it again as CSV (UTF-8), XLSX or ODS.</source>
      <translation>{path} è danneggiato, protetto da password o di un tipo diverso da quello indicato dal nome. Salvalo di nuovo come CSV (UTF-8), XLSX o ODS.</translation>
    </message>
    <message>
      <source>The table has more than the limit of {limit} columns. Delete some.</source>
      <translation>La tabella supera il limite di {limit} colonne. Eliminane alcune.</translation>
    </message>
    <message>
      <source>Name one or more, with commas between them, in SHEET of 'Import a table of bridges'.</source>
      <translation>Indicane uno o più, separati da virgole, in SHEET di 'Importa una tabella di ponti'.</translation>
    </message>
    <message>
      <source>{path} is empty. Choose a file with a header and a row for each bridge.</source>
      <translation>{path} è vuoto. Scegli un file con un'intestazione e una riga per ogni ponte.</translation>
    </message>
    <message>
      <source>Several sheets could hold the table: {names}.</source>
      <translation>Più fogli potrebbero contenere la tabella: {names}.</translation>
    </message>
    <message>
      <source>There is no sheet '{sheet}'. The file has: {names}.</source>
      <translation>Il foglio '{sheet}' non esiste. Il file contiene: {names}.</translation>
    </message>
    <message>
      <source>The row '{text}' does not have {count} values like the others. Correct it.</source>
      <translation>La riga '{text}' non ha {count} valori come le altre. Correggila.</translation>
    </message>
    <message>
      <source>Row {row} opens a quotation mark that it does not close. Remove or close it.</source>
      <translation>La riga {row} apre delle virgolette senza chiuderle. Toglile o chiudile.</translation>
    </message>
    <message>
      <source>row {row}</source>
      <translation>riga {row}</translation>
    </message>
    <message>
      <source>row {row} of {sheet}</source>
      <translation>riga {row} di {sheet}</translation>
    </message>
    <message>
      <source>The codes in '{field}' are formulas with no stored result. Open the file in Excel or LibreOffice, recalculate it and save it.</source>
      <translation>I codici in '{field}' sono formule senza risultato salvato. Apri il file in Excel o LibreOffice, ricalcolalo e salvalo.</translation>
    </message>
    <message>
      <source>Add one above the data, or give its number in HEADER_ROW of 'Import a table of bridges'.</source>
      <translation>Aggiungine una sopra i dati, oppure indicane il numero in HEADER_ROW di 'Importa una tabella di ponti'.</translation>
    </message>
    <message>
      <source>No row of column names was found.</source>
      <translation>Non è stata trovata una riga con i nomi delle colonne.</translation>
    </message>
    <message>
      <source>A sheet holds at most {count} rows. Choose fewer bridges.</source>
      <translation>Un foglio contiene al massimo {count} righe. Scegli meno ponti.</translation>
    </message>
    <message>
      <source>{fields} could each be {name}.</source>
      <translation>Ciascuno tra {fields} potrebbe essere {name}.</translation>
    </message>
    <message>
      <source>The field '{field}' could be {names}.</source>
      <translation>Il campo '{field}' potrebbe essere {names}.</translation>
    </message>
    <message>
      <source>Choose the right field in {name}.</source>
      <translation>Scegli il campo giusto in {name}.</translation>
    </message>
    <message>
      <source>Set {name} to "{field}" * 1 for the first, or to "{field}" {conversion} for the second.</source>
      <translation>Imposta {name} a "{field}" * 1 nel primo caso, o a "{field}" {conversion} nel secondo.</translation>
    </message>
    <message>
      <source>'{field}' names no unit, and since '{other}' is in feet, it may be in metres or in feet.</source>
      <translation>'{field}' non indica l'unità e, poiché '{other}' è in piedi, può essere in metri o in piedi.</translation>
    </message>
    <message>
      <source>'{field}' names no unit, and in this inventory it may be in metres or in feet.</source>
      <translation>'{field}' non indica l'unità, e in questo inventario potrebbe essere in metri o in piedi.</translation>
    </message>
    <message>
      <source>'{field}' may count the vehicles of an average day or of a whole year.</source>
      <translation>'{field}' potrebbe contare i veicoli di un giorno medio o di un anno intero.</translation>
    </message>
    <message>
      <source>'{field}' holds nothing above 1, so 0.1 may mean 0.1% or 10% of the traffic.</source>
      <translation>'{field}' non ha valori sopra 1, quindi 0,1 potrebbe essere lo 0,1% o il 10% del traffico.</translation>
    </message>
    <message>
      <source>Set ADTT to an expression that gives trucks a day.</source>
      <translation>Imposta ADTT a un'espressione che dia i veicoli commerciali al giorno.</translation>
    </message>
    <message>
      <source>'{field}' holds only recent years, so it may be the year of a survey or the year built.</source>
      <translation>'{field}' contiene solo anni recenti: potrebbe essere l'anno di un rilievo o l'anno di costruzione.</translation>
    </message>
    <message>
      <source>'{field}' is the PGA for a return period of {years} years, but the class needs that of 475 years.</source>
      <translation>'{field}' è la PGA per un tempo di ritorno di {years} anni, ma la classe richiede quella per 475 anni.</translation>
    </message>
    <message>
      <source>Set PGA to such a field, or run 'Add PGA'.</source>
      <translation>Imposta PGA a un campo con quel valore, oppure esegui 'Aggiungi la PGA'.</translation>
    </message>
    <message>
      <source>or</source>
      <translation>o</translation>
    </message>
    <message>
      <source>same code as another bridge</source>
      <translation>stesso codice di un altro ponte</translation>
    </message>
    <message>
      <source>a copy of another row</source>
      <translation>copia di un'altra riga</translation>
    </message>
    <message>
      <source>same position as another bridge</source>
      <translation>stessa posizione di un altro ponte</translation>
    </message>
    <message>
      <source>far from the other bridges</source>
      <translation>lontano dagli altri ponti</translation>
    </message>
    <message>
      <source>Choose its unit in PGA_UNIT.</source>
      <translation>Scegli l'unità in PGA_UNIT.</translation>
    </message>
    <message>
      <source>The traffic field '{field}' holds {value} and nothing above 999, so it seems that a thousands separator was read as a decimal point and {meant} was meant. Load the original file with 'Import a table of bridges'. If these are true averages, map {name} to round("{field}").</source>
      <translation>Il campo del traffico '{field}' contiene {value} e nessun valore oltre 999: sembra che un separatore delle migliaia sia stato letto come separatore decimale e che si intendesse {meant}. Carica il file originale con 'Importa una tabella di ponti'. Se sono davvero medie, associa {name} a round("{field}").</translation>
    </message>
    <message>
      <source>{name}: the field '{field}' holds the text {value}, which an expression reads as a decimal. If the point separates thousands, write {fix} in place of the field.</source>
      <translation>{name}: il campo '{field}' contiene il testo {value}, che un'espressione legge come decimale. Se il punto separa le migliaia, scrivi {fix} al posto del campo.</translation>
    </message>
    <message>
      <source>The PGA in '{field}' runs from {low} to {high}, which is too high for g: it may be in m/s2, tenths of g or %g.</source>
      <translation>La PGA in '{field}' va da {low} a {high}, troppo per essere in g: potrebbe essere in m/s2, decimi di g o %g.</translation>
    </message>
    <message>
      <source>The PGA in '{field}' runs from {low} to {high} g, which is too low: it may have been divided by 10 or 100 once too often.</source>
      <translation>La PGA in '{field}' va da {low} a {high} g, troppo poco: potrebbe essere stata divisa per 10 o per 100 una volta di troppo.</translation>
    </message>
    <message>
      <source>The PGA in '{field}' runs from {low} to {high} g, but in Italy it lies between 0.03 and 0.28 g. It may be in m/s2, tenths of g or %g, or hold a typing error.</source>
      <translation>La PGA in '{field}' va da {low} a {high} g, ma in Italia è compresa tra 0,03 e 0,28 g. Potrebbe essere in m/s2, decimi di g o %g, oppure contenere un errore di battitura.</translation>
    </message>
    <message>
      <source>'{field}' is not read, but its values ({values}) would fit: {names}.</source>
      <translation>'{field}' non viene letto, ma i suoi valori ({values}) sarebbero adatti a: {names}.</translation>
    </message>
    <message>
      <source>Owner</source>
      <translation>Ente proprietario</translation>
    </message>
    <message>
      <source>Managing body</source>
      <translation>Ente gestore</translation>
    </message>
    <message>
      <source>Name</source>
      <translation>Nome</translation>
    </message>
    <message>
      <source>Municipality</source>
      <translation>Comune</translation>
    </message>
    <message>
      <source>Province</source>
      <translation>Provincia</translation>
    </message>
    <message>
      <source>Region</source>
      <translation>Regione</translation>
    </message>
    <message>
      <source>Road</source>
      <translation>Strada</translation>
    </message>
    <message>
      <source>Kilometre</source>
      <translation>Chilometro</translation>
    </message>
    <message>
      <source>IOP code</source>
      <translation>Codice IOP</translation>
    </message>
    <message>
      <source>Cost of an inspection</source>
      <translation>Costo di un'ispezione</translation>
    </message>
    <message>
      <source>The tables name the bridges by different codes: {fields}. Add them one kind at a time, or choose CODE.</source>
      <translation>Le tabelle indicano i ponti con codici diversi: {fields}. Aggiungile un tipo alla volta, o scegli CODE.</translation>
    </message>
    <message>
      <source>No bridge has the code '{code}'. The row is not used.</source>
      <translation>Nessun ponte ha il codice '{code}'. La riga non è usata.</translation>
    </message>
    <message>
      <source>The row has no code, and is not used.</source>
      <translation>La riga non ha codice e non è usata.</translation>
    </message>
    <message>
      <source>The code '{code}' and the row's name or owner belong to different bridges. The row is not used.</source>
      <translation>Il codice '{code}' e il nome o l'ente della riga appartengono a ponti diversi. La riga non viene usata.</translation>
    </message>
    <message>
      <source>Several bridges have the code '{code}'. The row is not used. Give its owner or name as in the census, or give each bridge a unique code.</source>
      <translation>Più ponti hanno il codice '{code}'. La riga non viene usata. Indica l'ente o il nome come nel censimento, oppure assegna a ogni ponte un codice univoco.</translation>
    </message>
    <message>
      <source>Several codes differ from '{code}' only in their zeros. Write it in full, as text.</source>
      <translation>Più codici differiscono da '{code}' solo per gli zeri. Scrivilo per intero, come testo.</translation>
    </message>
    <message>
      <source>the bridge's code</source>
      <translation>il codice del ponte</translation>
    </message>
    <message>
      <source>Did you mean '{code}'?</source>
      <translation>Intendevi '{code}'?</translation>
    </message>
    <message>
      <source>LOOKUP or the setup names the attribute '{name}'. Use one of: {names}.</source>
      <translation>LOOKUP o la configurazione cita l'attributo '{name}'. Usa uno tra: {names}.</translation>
    </message>
    <message>
      <source>LOOKUP or the setup gives two meanings for '{value}'. Keep one.</source>
      <translation>LOOKUP o la configurazione dà due significati per '{value}'. Tienine uno.</translation>
    </message>
    <message>
      <source>LOOKUP or the setup says that '{value}' means '{means}', which is no value of {name}. Use {accepted}.</source>
      <translation>Secondo LOOKUP o la configurazione '{value}' significa '{means}', che non è un valore di {name}. Usa {accepted}.</translation>
    </message>
    <message>
      <source>a number or a band</source>
      <translation>un numero o una fascia</translation>
    </message>
    <message>
      <source>'{field}' was not read as {attribute}: neither its header nor its values ({values}) show that it is.</source>
      <translation>'{field}' non è stato letto come {attribute}: né l'intestazione né i valori ({values}) lo confermano.</translation>
    </message>
    <message>
      <source>{attribute} is not read.</source>
      <translation>L'attributo {attribute} non viene letto.</translation>
    </message>
    <message>
      <source>'{field}' was not read, since '{other}' gives {attribute}.</source>
      <translation>'{field}' non è stato letto, perché {attribute} viene da '{other}'.</translation>
    </message>
    <message>
      <source>{name}: {text} is {fault}. {help}</source>
      <translation>{name}: il valore {text} è {fault}. {help}</translation>
    </message>
    <message>
      <source>The setup names the column '{column}', which the inventory no longer has. Give the column its name back, or choose another.</source>
      <translation>La configurazione nomina la colonna '{column}', che l'inventario non ha più. Ridai alla colonna il suo nome, oppure scegline un'altra.</translation>
    </message>
    <message>
      <source>{path} is not a setup. Choose a file saved by 'Set up an inventory' or 'Check an inventory'.</source>
      <translation>{path} non è una configurazione. Scegli un file salvato da 'Configura un inventario' o da 'Controlla un inventario'.</translation>
    </message>
    <message>
      <source>The setup {path} was saved by a newer Bridge Risk. Update the plugin.</source>
      <translation>La configurazione {path} è stata salvata da una versione più recente di Bridge Risk. Aggiorna il plugin.</translation>
    </message>
    <message>
      <source>The setup {path} has a mistake at '{entry}'. Correct it, or set up the inventory again.</source>
      <translation>La configurazione {path} ha un errore alla voce '{entry}'. Correggilo, oppure configura di nuovo l'inventario.</translation>
    </message>
    <message>
      <source>The setup has another unit or other words for {name} than when this layer was checked, and the layer no longer has the original values. Use the setup on the original inventory.</source>
      <translation>La configurazione ha per {name} un'unità o parole diverse da quando questo layer è stato controllato, e il layer non ha più i valori originali. Usa la configurazione sull'inventario originale.</translation>
    </message>
    <message>
      <source>'{unit}' is no unit of {name}. Use one of: {units}.</source>
      <translation>'{unit}' non è un'unità di {name}. Usa una tra: {units}.</translation>
    </message>
    <message>
      <source>formula with no stored result</source>
      <translation>formula senza risultato</translation>
    </message>
    <message>
      <source>Coordinates such as x = {x}, y = {y} do not fit the coordinate system, which is WGS 84 degrees unless you choose another.</source>
      <translation>Coordinate come x = {x}; y = {y} non sono compatibili con il sistema di riferimento, che è WGS 84 in gradi se non ne scegli un altro.</translation>
    </message>
    <message>
      <source>Choose the right one in CRS of 'Import a table of bridges'.</source>
      <translation>Scegli quello giusto in CRS di 'Importa una tabella di ponti'.</translation>
    </message>
    <message>
      <source>Coordinates such as x = {x}, y = {y} seem to be degrees that have lost their decimal point, as when a spreadsheet takes it for a thousands separator.</source>
      <translation>Coordinate come x = {x}, y = {y} sembrano gradi che hanno perso il punto decimale, come quando un foglio di calcolo lo scambia per il separatore delle migliaia.</translation>
    </message>
    <message>
      <source>Restore it, or import the original file. If they are projected coordinates, choose their system in CRS of 'Import a table of bridges'.</source>
      <translation>Ripristinalo, o importa il file originale. Se sono coordinate proiettate, scegli il loro sistema in CRS di 'Importa una tabella di ponti'.</translation>
    </message>
    <message>
      <source>Dates in '{field}' are read day first.</source>
      <translation>Le date in '{field}' sono lette con il giorno per primo.</translation>
    </message>
    <message>
      <source>Dates in '{field}' are read month first.</source>
      <translation>Le date in '{field}' sono lette con il mese per primo.</translation>
    </message>
    <message>
      <source>Dates in '{field}' may be day first or month first.</source>
      <translation>Le date in '{field}' possono iniziare con il giorno o con il mese.</translation>
    </message>
    <message>
      <source>{year}-{month:02}-{day:02}</source>
      <translation>{day:02}/{month:02}/{year}</translation>
    </message>
    <message>
      <source>Dates whose order is uncertain, such as '{value}': {count}. Write them as YYYY-MM-DD.</source>
      <translation>Date dall'ordine incerto, come '{value}': {count}. Scrivile come AAAA-MM-GG.</translation>
    </message>
    <message>
      <source>Times in '{field}' are read as local midnight in UTC.</source>
      <translation>Gli orari in '{field}' sono letti come la mezzanotte locale espressa in UTC.</translation>
    </message>
    <message>
      <source>In '{field}', a two-digit year comes first.</source>
      <translation>In '{field}' l'anno a due cifre viene per primo.</translation>
    </message>
    <message>
      <source>Excel swapped day and month in the cells that it converted: they are restored.</source>
      <translation>Excel ha scambiato giorno e mese nelle celle che ha convertito: sono stati ripristinati.</translation>
    </message>
    <message>
      <source>undeclared code {code}</source>
      <translation>codice non dichiarato {code}</translation>
    </message>
    <message>
      <source>Periodic inspections</source>
      <translation>Ispezioni periodiche</translation>
    </message>
    <message>
      <source>Post-tensioned deck</source>
      <translation>Impalcato a cavi post-tesi</translation>
    </message>
    <message>
      <source>Near a landslide</source>
      <translation>Vicino a una frana</translation>
    </message>
    <message>
      <source>In a flood area</source>
      <translation>In area inondabile</translation>
    </message>
    <message>
      <source>Preliminary assessment (Level 3) and extraordinary inspections</source>
      <translation>Valutazione preliminare (Livello 3) e ispezioni straordinarie</translation>
    </message>
    <message>
      <source>Preliminary assessment (Level 3), extraordinary inspections and continuous monitoring</source>
      <translation>Valutazione preliminare (Livello 3), ispezioni straordinarie e monitoraggio continuo</translation>
    </message>
    <message>
      <source>Full assessment (Level 4) and continuous monitoring</source>
      <translation>Valutazione accurata (Livello 4) e monitoraggio continuo</translation>
    </message>
    <message>
      <source>Months between inspections: {intervals}</source>
      <translation>Mesi tra le ispezioni: {intervals}</translation>
    </message>
    <message>
      <source>First inspection, and complete its data</source>
      <translation>Prima ispezione, e completarne i dati</translation>
    </message>
    <message>
      <source>INTERVALS needs a whole number of months, 1 to {most}, for each class, as in {example}.</source>
      <translation>INTERVALS richiede un numero intero di mesi, da 1 a {most}, per ogni classe, come in {example}.</translation>
    </message>
    <message>
      <source>INTERVALS lets a higher class wait longer than a lower one. Give the months from the lowest class to the highest, as in {example}.</source>
      <translation>Con questi INTERVALS una classe più alta aspetta più di una più bassa. Indica i mesi dalla classe più bassa alla più alta, come in {example}.</translation>
    </message>
    <message>
      <source>Complete its data</source>
      <translation>Completarne i dati</translation>
    </message>
    <message>
      <source>First inspection. Then: {step}</source>
      <translation>Prima ispezione. Poi: {step}</translation>
    </message>
    <message>
      <source>{step}, provisional</source>
      <translation>{step}, provvisorio</translation>
    </message>
    <message>
      <source>Probability of the High class</source>
      <translation>Probabilità di classe Alta</translation>
    </message>
    <message>
      <source>Probability of Medium-high or High</source>
      <translation>Probabilità di classe Medio-alta o Alta</translation>
    </message>
    <message>
      <source>Expected level, 1 to 5</source>
      <translation>Livello atteso, da 1 a 5</translation>
    </message>
    <message>
      <source>Probability of High today, given the age of each inspection</source>
      <translation>Probabilità di Alta oggi, dato il tempo trascorso da ogni ispezione</translation>
    </message>
    <message>
      <source>Probability of High × length of the detour</source>
      <translation>Probabilità di classe Alta × lunghezza della deviazione</translation>
    </message>
    <message>
      <source>Probability of High × people or places cut off</source>
      <translation>Probabilità di classe Alta × persone o località isolate</translation>
    </message>
    <message>
      <source>Probability of High: {percentage}.</source>
      <translation>Probabilità di classe Alta: {percentage}.</translation>
    </message>
    <message>
      <source>Probability of Medium-high or High: {percentage}.</source>
      <translation>Probabilità di classe Medio-alta o Alta: {percentage}.</translation>
    </message>
    <message>
      <source>Expected level: {value:.2f} of 5.</source>
      <translation>Livello atteso: {value:.2f} su 5.</translation>
    </message>
    <message>
      <source>Probability of High today: {percentage}.</source>
      <translation>Probabilità di Alta oggi: {percentage}.</translation>
    </message>
    <message>
      <source>Ties go to the higher expected level, then the higher probability of the High class, then the lower code.</source>
      <translation>A parità, prevale il livello atteso più alto, poi la maggiore probabilità di classe Alta, poi il codice più basso.</translation>
    </message>
    <message>
      <source>Must be included.</source>
      <translation>Da includere obbligatoriamente.</translation>
    </message>
    <message>
      <source>Drawn at random, to keep later training unbiased.</source>
      <translation>Estratto a sorte, per non distorcere gli addestramenti futuri.</translation>
    </message>
    <message>
      <source>Beyond the budget.</source>
      <translation>Oltre il budget.</translation>
    </message>
    <message>
      <source>This plan has no first inspections.</source>
      <translation>Questo piano non comprende prime ispezioni.</translation>
    </message>
    <message>
      <source>Already has a recorded class.</source>
      <translation>Ha già una classe registrata.</translation>
    </message>
    <message>
      <source>Has already been inspected.</source>
      <translation>È già stato ispezionato.</translation>
    </message>
    <message>
      <source>Another row has the same code, and stands for it.</source>
      <translation>Un'altra riga ha lo stesso codice e lo rappresenta.</translation>
    </message>
    <message>
      <source>Has no class, so its risk is unknown. Complete its data.</source>
      <translation>Non ha una classe, quindi il suo rischio è ignoto. Completane i dati.</translation>
    </message>
    <message>
      <source>Lacks a PGA or other data, so its seismic class is unknown and may be higher.</source>
      <translation>Mancano la PGA o altri dati, quindi la classe sismica è ignota e potrebbe essere più alta.</translation>
    </message>
    <message>
      <source>Its recorded class is impossible under its own data. Check both.</source>
      <translation>La classe registrata è incompatibile con i suoi dati. Controllare entrambi.</translation>
    </message>
    <message>
      <source>The date of its last inspection is unknown, so it may be overdue. Add it.</source>
      <translation>La data dell'ultima ispezione non è nota, quindi potrebbe essere scaduta. Aggiungila.</translation>
    </message>
    <message>
      <source>Its cost is missing, negative or unreadable.</source>
      <translation>Il costo è mancante, negativo o illeggibile.</translation>
    </message>
    <message>
      <source>Has no owner, so no budget covers it.</source>
      <translation>Non ha un gestore, quindi nessun budget lo copre.</translation>
    </message>
    <message>
      <source>Costs more than a whole year's budget.</source>
      <translation>Costa più dell'intero budget di un anno.</translation>
    </message>
    <message>
      <source>Must be included, but the budget does not reach it.</source>
      <translation>Da includere obbligatoriamente, ma il budget non basta.</translation>
    </message>
    <message>
      <source>COST: the field '{field}' holds no numbers.</source>
      <translation>COST: il campo '{field}' non contiene numeri.</translation>
    </message>
    <message>
      <source>{name} gives '{value}', which is neither true nor false. Write a test, such as "scour" = 'Yes'.</source>
      <translation>{name} dà '{value}', che non è né vero né falso. Scrivi una condizione, come "scalzamento" = 'Sì'.</translation>
    </message>
    <message>
      <source>Bridges with no {field}, ranked as if they had the mean, {mean:.1f}: {count}.</source>
      <translation>Ponti senza {field}, ordinati come se avessero la media, {mean:.1f}: {count}.</translation>
    </message>
    <message>
      <source>RANK_BY: the field '{field}' holds no numbers.</source>
      <translation>RANK_BY: il campo '{field}' non contiene numeri.</translation>
    </message>
    <message>
      <source>Estimated bridges likeliest to be in the high class</source>
      <translation>Ponti stimati con la più alta probabilità di classe alta</translation>
    </message>
    <message>
      <source>Highest recorded classes</source>
      <translation>Classi registrate più alte</translation>
    </message>
    <message>
      <source>Bridges in the plan for {year}: {count}.</source>
      <translation>Ponti nel piano per il {year}: {count}.</translation>
    </message>
    <message>
      <source>First in the inspection plan</source>
      <translation>I primi nel piano delle ispezioni</translation>
    </message>
    <message>
      <source>None of these bridges is in the plan. To take them anyway, set WHICH to all.</source>
      <translation>Nessuno di questi ponti è nel piano. Per usarli comunque, scegliere tutti i ponti in WHICH.</translation>
    </message>
    <message>
      <source>Bridges in the plan: {count}.</source>
      <translation>Ponti nel piano: {count}.</translation>
    </message>
    <message>
      <source>The plan has no bridge in {year}. Check YEAR.</source>
      <translation>Il piano non ha ponti nel {year}. Controllare YEAR.</translation>
    </message>
    <message>
      <source>First inspections</source>
      <translation>Prime ispezioni</translation>
    </message>
    <message>
      <source>Overdue and due inspections</source>
      <translation>Ispezioni scadute e in scadenza</translation>
    </message>
    <message>
      <source>Special inspections</source>
      <translation>Ispezioni speciali</translation>
    </message>
    <message>
      <source>Bridges that must be included come first. The others go by class, from High to Low; within a class the overdue come first, and then the ranking criterion and the earlier due date decide. This rule is ours, not the Guidelines'.</source>
      <translation>Prima vengono i ponti da includere obbligatoriamente. Gli altri seguono per classe, da Alta a Bassa; in ogni classe precedono le ispezioni scadute, poi decidono il criterio di ordinamento e la scadenza più vicina. La regola è nostra, non delle Linee Guida.</translation>
    </message>
    <message>
      <source>Overdue since {day}.</source>
      <translation>Scaduta dal {day}.</translation>
    </message>
    <message>
      <source>Due on {day}.</source>
      <translation>Scadenza: {day}.</translation>
    </message>
    <message>
      <source>First inspection.</source>
      <translation>Prima ispezione.</translation>
    </message>
    <message>
      <source>Special inspection: {causes}.</source>
      <translation>Ispezione speciale: {causes}.</translation>
    </message>
    <message>
      <source>ACTIONS: the column '{field}' is not understood. Use {names}, or an attribute with categories, such as seismic_design.</source>
      <translation>ACTIONS: la colonna '{field}' non è riconosciuta. Usare {names}, o un attributo a categorie, come seismic_design.</translation>
    </message>
    <message>
      <source>The action '{value}' is not in ACTIONS. Use one of: {names}.</source>
      <translation>L'intervento '{value}' non è in ACTIONS. Usare uno tra: {names}.</translation>
    </message>
    <message>
      <source>'{value}' is not valid in the column '{field}'.</source>
      <translation>'{value}' non è valido nella colonna '{field}'.</translation>
    </message>
    <message>
      <source>Give a number from {low:g} to {high:g}.</source>
      <translation>Indicare un numero da {low:g} a {high:g}.</translation>
    </message>
    <message>
      <source>{name}: rows to correct: {count}.</source>
      <translation>{name}: righe da correggere: {count}.</translation>
    </message>
    <message>
      <source>ACTIONS needs the columns action and cost_percent, and 1 to {count} rows. Start from a copy of {path}.</source>
      <translation>ACTIONS richiede le colonne action e cost_percent, e da 1 a {count} righe. Partire da una copia di {path}.</translation>
    </message>
    <message>
      <source>PROJECTS needs the bridge's code, which INPUT must have too, and the columns action, cost, year and status. It has: {fields}.</source>
      <translation>PROJECTS richiede il codice del ponte, che deve esserci anche in INPUT, e le colonne intervento, costo, anno e stato. Contiene: {fields}.</translation>
    </message>
    <message>
      <source>{name}: the columns {fields} could all hold '{role}'. Rename all but one.</source>
      <translation>{name}: le colonne {fields} potrebbero tutte contenere '{role}'. Rinominarle tutte tranne una.</translation>
    </message>
    <message>
      <source>The row has more than one status.</source>
      <translation>La riga ha più di uno stato.</translation>
    </message>
    <message>
      <source>PROJECTS: columns not read: {fields}.</source>
      <translation>PROJECTS: colonne non lette: {fields}.</translation>
    </message>
    <message>
      <source>Each action needs a name of its own.</source>
      <translation>Ogni intervento deve avere un nome proprio.</translation>
    </message>
    <message>
      <source>The action '{value}' has no effect.</source>
      <translation>L'intervento '{value}' non ha alcun effetto.</translation>
    </message>
    <message>
      <source>Use committed, excluded or estimate.</source>
      <translation>Usare impegnato, escluso o stima.</translation>
    </message>
    <message>
      <source>A cost must be a positive number.</source>
      <translation>Un costo deve essere un numero positivo.</translation>
    </message>
    <message>
      <source>{year} is outside the programme, so the bridge gets no other works. If these are finished, add them with 'Add inspections' and delete the row.</source>
      <translation>Il {year} è fuori dal programma, quindi il ponte non riceve altri lavori. Se questi sono conclusi, inserirli con 'Aggiungi le ispezioni' ed eliminare la riga.</translation>
    </message>
    <message>
      <source>An earlier row gives another cost for this bridge and action.</source>
      <translation>Una riga precedente dà un altro costo per questo ponte e questo intervento.</translation>
    </message>
    <message>
      <source>Row {number}</source>
      <translation>Riga {number}</translation>
    </message>
    <message>
      <source>CLASS_WEIGHTS must be five rising numbers, such as 0 1 3 10 30.</source>
      <translation>CLASS_WEIGHTS deve contenere cinque numeri crescenti, come 0 1 3 10 30.</translation>
    </message>
    <message>
      <source>No bridge has a class. 'Classify bridges' says what is missing.</source>
      <translation>Nessun ponte ha una classe. 'Classifica i ponti' indica che cosa manca.</translation>
    </message>
    <message>
      <source>No bridge has a cost. Give REPLACEMENT_COST, or UNIT_COST with each bridge's length and width. DECK_WIDTH may be a constant.</source>
      <translation>Nessun ponte ha un costo. Indicare REPLACEMENT_COST, oppure UNIT_COST con lunghezza e larghezza di ogni ponte. DECK_WIDTH può essere una costante.</translation>
    </message>
    <message>
      <source>No bridge has a positive weight. Give the bridges' lengths, or set WEIGHT: 1 counts every bridge alike.</source>
      <translation>Nessun ponte ha un peso positivo. Indicare le lunghezze dei ponti, o impostare WEIGHT: con 1 tutti i ponti contano allo stesso modo.</translation>
    </message>
    <message>
      <source>{name} must be a number from {low:g} to {high:g}. Its value is '{value}'.</source>
      <translation>{name} deve essere un numero da {low:g} a {high:g}. Il suo valore è '{value}'.</translation>
    </message>
    <message>
      <source>PROJECTS: the committed works on {bridge} need a cost.</source>
      <translation>PROJECTS: i lavori impegnati su {bridge} richiedono un costo.</translation>
    </message>
    <message>
      <source>PROJECTS: with {bridge}, the works committed in {year} exceed BUDGET by {amount}. Raise BUDGET, move works to another year, or give only the part of the cost that this budget pays.</source>
      <translation>PROJECTS: con {bridge}, i lavori impegnati nel {year} superano BUDGET di {amount}. Aumentare BUDGET, spostare dei lavori a un altro anno, o indicare solo la quota di costo a carico di questo budget.</translation>
    </message>
    <message>
      <source>PROJECTS: the works on {bridge} conflict. Commit at most two, none of them excluded, none with or after a replacement, and none that only repeats another's effect within {years} years.</source>
      <translation>PROJECTS: i lavori su {bridge} sono in conflitto. Impegnarne al massimo due, nessuno escluso, nessuno insieme a una sostituzione o dopo di essa, e nessuno che ripeta soltanto l'effetto di un altro entro {years} anni.</translation>
    </message>
    <message>
      <source>It has no class.</source>
      <translation>Non ha una classe.</translation>
    </message>
    <message>
      <source>No inspection has given it a defect level or a class.</source>
      <translation>Nessuna ispezione gli ha dato un livello di difettosità o una classe.</translation>
    </message>
    <message>
      <source>Its recorded class cannot be computed from its data, so the effect of works is unknown.</source>
      <translation>La classe registrata non si può calcolare dai suoi dati, quindi l'effetto dei lavori non è noto.</translation>
    </message>
    <message>
      <source>It has no valid cost: give its length and width, or its replacement cost.</source>
      <translation>Non ha un costo valido: indicare lunghezza e larghezza, o il costo di sostituzione.</translation>
    </message>
    <message>
      <source>Inspected bridges that stay in class H: {count}.</source>
      <translation>Ponti ispezionati che restano in classe Alta: {count}.</translation>
    </message>
    <message>
      <source>Bridges to inspect first, which would get works if their estimates held: {count}.</source>
      <translation>Ponti da ispezionare prima, che riceverebbero lavori se le stime fossero confermate: {count}.</translation>
    </message>
    <message>
      <source>Bridges left out for a missing class, cost or weight, each with its reason: {count}.</source>
      <translation>Ponti tralasciati per mancanza di classe, costo o peso, ciascuno con il suo motivo: {count}.</translation>
    </message>
    <message>
      <source>Bridges with committed works but no inspection: {count}.</source>
      <translation>Ponti con lavori impegnati ma senza ispezione: {count}.</translation>
    </message>
    <message>
      <source>Rows that repeat a bridge's code, left out: {count}.</source>
      <translation>Righe che ripetono il codice di un ponte, escluse: {count}.</translation>
    </message>
    <message>
      <source>Findings without a usable date, taken as of AS_OF: {count}.</source>
      <translation>Esiti senza una data utilizzabile, riferiti a AS_OF: {count}.</translation>
    </message>
    <message>
      <source>Inspected bridges without a year of construction, taken as 50 years old: {count}.</source>
      <translation>Ponti ispezionati senza anno di costruzione, considerati di 50 anni: {count}.</translation>
    </message>
    <message>
      <source>Another row has the same bridge.</source>
      <translation>Un'altra riga contiene lo stesso ponte.</translation>
    </message>
    <message>
      <source>Excluded in PROJECTS.</source>
      <translation>Escluso in PROJECTS.</translation>
    </message>
    <message>
      <source>It has no valid weight: give its length, or WEIGHT.</source>
      <translation>Non ha un peso valido: indicare la lunghezza, o WEIGHT.</translation>
    </message>
    <message>
      <source>Inspect first: it would get works if its estimate held.</source>
      <translation>Da ispezionare prima: riceverebbe lavori se la stima fosse confermata.</translation>
    </message>
    <message>
      <source>No action lowers its risk.</source>
      <translation>Nessun intervento ne riduce il rischio.</translation>
    </message>
    <message>
      <source>The works that it needs cost more than a year's budget.</source>
      <translation>I lavori necessari costano più del budget di un anno.</translation>
    </message>
    <message>
      <source>Other bridges gain more from the same money.</source>
      <translation>Altri ponti traggono più beneficio dalla stessa somma.</translation>
    </message>
    <message>
      <source>{amount} euro takes {count} bridges out of class H.</source>
      <translation>Con {amount} euro {count} ponti escono dalla classe Alta.</translation>
    </message>
    <message>
      <source>No bridge has an inspected defect level or a recorded class, so none is funded. Use 'Add inspections' first.</source>
      <translation>Nessun ponte ha un livello di difettosità rilevato o una classe registrata, quindi nessuno è finanziato. Usare prima 'Aggiungi le ispezioni'.</translation>
    </message>
    <message>
      <source>Probability of class H in {year}: {after:.0%} with the works, {before:.0%} without.</source>
      <translation>Probabilità di classe Alta nel {year}: {after:.0%} con i lavori, {before:.0%} senza.</translation>
    </message>
    <message>
      <source>{amount:g} million</source>
      <translation>{amount:g} milioni di</translation>
    </message>
    <message>
      <source>No works are funded.</source>
      <translation>Nessun lavoro è finanziato.</translation>
    </message>
    <message>
      <source>{amount} euro takes 1 bridge out of class H.</source>
      <translation>Con {amount} euro 1 ponte esce dalla classe Alta.</translation>
    </message>
    <message>
      <source>Its works leave it in class H.</source>
      <translation>Dopo i lavori resta in classe Alta.</translation>
    </message>
    <message>
      <source>1 million</source>
      <translation>1 milione di</translation>
    </message>
    <message>
      <source>Then, in {year}: {action}, to class {level}.</source>
      <translation>Poi, nel {year}: {action}, fino alla classe {level}.</translation>
    </message>
    <message>
      <source>To leave class H it needs {amount} euro: {action}.</source>
      <translation>Per uscire dalla classe Alta servono {amount} euro: {action}.</translation>
    </message>
    <message>
      <source>From {before} to {after}.</source>
      <translation>Da {before} a {after}.</translation>
    </message>
    <message>
      <source>Committed in PROJECTS.</source>
      <translation>Impegnato in PROJECTS.</translation>
    </message>
    <message>
      <source>No action takes it out of class H.</source>
      <translation>Nessun intervento lo fa uscire dalla classe Alta.</translation>
    </message>
    <message>
      <source>This is a screening, to decide where to look and spend first. It does not say that a bridge is safe or unsafe, and it is not the statutory class. Only an engineer's assessment can say that.</source>
      <translation>Questa è una valutazione preliminare, per decidere dove controllare e spendere prima. Non dice se un ponte è sicuro, e non è la classe di attenzione prevista dalla norma. Può dirlo solo la valutazione di un ingegnere.</translation>
    </message>
    <message>
      <source>Each bridge is shown in the highest of its classes. Landslides and floods count only where the office has recorded their class or given its own rulebook.</source>
      <translation>Ogni ponte è indicato con la più alta delle sue classi. Frane e alluvioni contano solo dove l'ufficio ne ha registrato la classe o ha fornito regole proprie.</translation>
    </message>
    <message>
      <source>Bridges: {count}. In the High class: {expected}.</source>
      <translation>Ponti: {count}. In classe Alta: {expected}.</translation>
    </message>
    <message>
      <source>What has changed</source>
      <translation>Che cosa è cambiato</translation>
    </message>
    <message>
      <source>Bridges in a higher class: {raised}. In a lower class: {lowered}.</source>
      <translation>Ponti saliti di classe: {raised}. Scesi di classe: {lowered}.</translation>
    </message>
    <message>
      <source>Visits planned for {year}: {count}.</source>
      <translation>Visite in programma nel {year}: {count}.</translation>
    </message>
    <message>
      <source>The works, and what they buy</source>
      <translation>I lavori, e che cosa si ottiene</translation>
    </message>
    <message>
      <source>The outlook</source>
      <translation>Le prospettive</translation>
    </message>
    <message>
      <source>Expected in the High class in {year}: {expected}.</source>
      <translation>Attesi in classe Alta nel {year}: {expected}.</translation>
    </message>
    <message>
      <source>Bridges with planned works: {count}, for {cost} euro in {years}.</source>
      <translation>Ponti con lavori in programma: {count}, per {cost} euro nel {years}.</translation>
    </message>
    <message>
      <source>Bridges: {count}. Never inspected: {never}. Without a class: {unclassified}.</source>
      <translation>Ponti: {count}. Mai ispezionati: {never}. Senza classe: {unclassified}.</translation>
    </message>
    <message>
      <source>By highest class: {counts}.</source>
      <translation>Per classe più alta: {counts}.</translation>
    </message>
    <message>
      <source>Expected in the High class: {expected}.</source>
      <translation>Attesi in classe Alta: {expected}.</translation>
    </message>
    <message>
      <source>Visits planned for {year}: {count}. Overdue inspections: {overdue}. Due, but beyond the budget: {unfunded}.</source>
      <translation>Visite in programma nel {year}: {count}. Ispezioni scadute: {overdue}. Dovute, ma oltre il budget: {unfunded}.</translation>
    </message>
    <message>
      <source>No class</source>
      <translation>Nessuna classe</translation>
    </message>
    <message>
      <source>{name}, estimated</source>
      <translation>{name}, stimata</translation>
    </message>
    <message>
      <source>The class, from Low to High, says how much attention a bridge needs. It combines the bridge's condition and design, earthquakes, traffic, and the harm of losing it. Where facts are missing, the class is estimated. Bridges never inspected: {never}.</source>
      <translation>La classe, da Bassa ad Alta, dice quanta attenzione richiede un ponte. Tiene conto del suo stato e di come è costruito, dei terremoti, del traffico e del danno se venisse a mancare. Dove mancano dati, la classe è stimata. Ponti mai ispezionati: {never}.</translation>
    </message>
    <message>
      <source>Class</source>
      <translation>Classe</translation>
    </message>
    <message>
      <source>Bridges</source>
      <translation>Ponti</translation>
    </message>
    <message>
      <source>Of which estimated</source>
      <translation>Di cui stimati</translation>
    </message>
    <message>
      <source>The colours are those of the table. Squares are classes recorded by the office, and the numbers are the first visits of the plan.</source>
      <translation>I colori sono quelli della tabella. I quadrati sono classi registrate dall'ufficio, i numeri sono le prime visite del piano.</translation>
    </message>
    <message>
      <source>A class changes when a bridge does, but also when an inspection replaces an estimate.</source>
      <translation>La classe cambia quando cambia il ponte, ma anche quando un'ispezione prende il posto di una stima.</translation>
    </message>
    <message>
      <source>Inspections already overdue: {overdue}. Visits that are due but that the budget does not cover: {unfunded}. Bridges whose data must be checked first: {attention}.</source>
      <translation>Ispezioni già scadute: {overdue}. Visite dovute che il budget non copre: {unfunded}. Ponti di cui vanno prima verificati i dati: {attention}.</translation>
    </message>
    <message>
      <source>Inspected bridges in the High class that get no works: {unfunded}. No money goes to a bridge that nobody has inspected. Those to inspect first, as they may need works: {inspect}.</source>
      <translation>Ponti ispezionati in classe Alta che restano senza lavori: {unfunded}. Nessuna somma va a un ponte che nessuno ha ispezionato. Da ispezionare per primi, perché potrebbero richiedere lavori: {inspect}.</translation>
    </message>
    <message>
      <source>The first year can differ from today's figure, since the bridges have aged since their last inspection.</source>
      <translation>Il primo anno può differire dal dato di oggi, perché dall'ultima ispezione i ponti sono invecchiati.</translation>
    </message>
    <message>
      <source>A range after 'likely' should hold the true number nine times in ten.</source>
      <translation>Gli intervalli indicati dovrebbero contenere il numero vero nove volte su dieci.</translation>
    </message>
    <message>
      <source>Bridges with no seismic class, for lack of data</source>
      <translation>Ponti senza classe sismica, per mancanza di dati</translation>
    </message>
    <message>
      <source>Bridges with no structural class, for lack of data</source>
      <translation>Ponti senza classe strutturale, per mancanza di dati</translation>
    </message>
    <message>
      <source>Recorded classes that are impossible</source>
      <translation>Classi registrate impossibili</translation>
    </message>
    <message>
      <source>Problems in the inspections</source>
      <translation>Problemi nelle ispezioni</translation>
    </message>
    <message>
      <source>Since the earlier results, bridges in a higher class: {raised}; in a lower one: {lowered}.</source>
      <translation>Rispetto ai risultati precedenti, ponti saliti di classe: {raised}; scesi: {lowered}.</translation>
    </message>
    <message>
      <source>Expected in the High class in {year}, not counting planned works: {expected}.</source>
      <translation>Attesi in classe Alta nel {year}, senza contare i lavori in programma: {expected}.</translation>
    </message>
    <message>
      <source>Others, which the office can list: {count}.</source>
      <translation>Altri, di cui l'ufficio ha l'elenco: {count}.</translation>
    </message>
    <message>
      <source>Where we stand</source>
      <translation>A che punto siamo</translation>
    </message>
    <message>
      <source>The table counts each bridge in its likeliest class. The figure above it adds up every bridge's chance of being High, and is the one to plan on.</source>
      <translation>La tabella conta ogni ponte nella sua classe più probabile. Il numero in evidenza somma invece le probabilità di classe Alta di tutti i ponti, ed è quello su cui programmare.</translation>
    </message>
    <message>
      <source>The comparison is with the results of {date}.</source>
      <translation>Il confronto è con i risultati del {date}.</translation>
    </message>
    <message>
      <source>Bridge</source>
      <translation>Ponte</translation>
    </message>
    <message>
      <source>Before</source>
      <translation>Prima</translation>
    </message>
    <message>
      <source>Now</source>
      <translation>Ora</translation>
    </message>
    <message>
      <source>Why</source>
      <translation>Perché</translation>
    </message>
    <message>
      <source>This year's visits</source>
      <translation>Le visite di quest'anno</translation>
    </message>
    <message>
      <source>No budget was set, so the plan lists every visit that is needed, in order.</source>
      <translation>Non è stato fissato un budget: il piano elenca in ordine tutte le visite necessarie.</translation>
    </message>
    <message>
      <source>In {year}, about {with_works:.0f} bridges are expected in the High class with these works, and about {without:.0f} without them. The works are those that lower the risk most for the money. Their costs are rough figures, not designs or tenders.</source>
      <translation>Nel {year} si attendono in classe Alta circa {with_works:.0f} ponti con questi lavori, e circa {without:.0f} senza. Sono i lavori che riducono di più il rischio a parità di spesa. I costi sono stime di massima, non progetti né importi di gara.</translation>
    </message>
    <message>
      <source>Year</source>
      <translation>Anno</translation>
    </message>
    <message>
      <source>First work</source>
      <translation>Primo intervento</translation>
    </message>
    <message>
      <source>Total (euro)</source>
      <translation>Totale (euro)</translation>
    </message>
    <message>
      <source>The year is that of the first work. The total includes later years' works.</source>
      <translation>L'anno è quello del primo intervento. Il totale comprende i lavori degli anni successivi.</translation>
    </message>
    <message>
      <source>This assumes the usual maintenance, and does not count the planned works.</source>
      <translation>Si ipotizza la manutenzione abituale, senza contare i lavori in programma.</translation>
    </message>
    <message>
      <source>This is what happens if nothing is repaired. It does not count the planned works.</source>
      <translation>È ciò che accade se non si ripara nulla. I lavori in programma non sono contati.</translation>
    </message>
    <message>
      <source>The limits of this report</source>
      <translation>I limiti di questa relazione</translation>
    </message>
    <message>
      <source>These results were not compared with earlier ones.</source>
      <translation>Questi risultati non sono stati confrontati con risultati precedenti.</translation>
    </message>
    <message>
      <source>No budget for works was given, so this report proposes none.</source>
      <translation>Non è stato indicato un budget per i lavori, quindi questa relazione non ne propone.</translation>
    </message>
    <message>
      <source>No forecast could be made. The limits below say why.</source>
      <translation>Non è stato possibile fare una previsione. Il motivo è tra i limiti, qui sotto.</translation>
    </message>
    <message>
      <source>Bridges in the High class</source>
      <translation>Ponti in classe Alta</translation>
    </message>
    <message>
      <source>Repeated inspections of our own bridges (pairs: {count}) adjust those rates: the outlook has them worsen {factor:.1f} times as fast as US ones.</source>
      <translation>Le ispezioni ripetute dei nostri ponti (coppie: {count}) correggono quei tassi: nella previsione peggiorano a una velocità pari a {factor:.1f} volte quella statunitense.</translation>
    </message>
    <message>
      <source>Its weighted F1 is clearly higher than that of: {names}.</source>
      <translation>Il suo F1 pesato è nettamente più alto di quello di: {names}.</translation>
    </message>
    <message>
      <source>Its weighted F1 does not clearly differ from that of: {names}.</source>
      <translation>Il suo F1 pesato non differisce nettamente da quello di: {names}.</translation>
    </message>
    <message>
      <source>Its weighted F1 is clearly lower than that of: {names}.</source>
      <translation>Il suo F1 pesato è nettamente più basso di quello di: {names}.</translation>
    </message>
    <message>
      <source>Keep the built-in model: on your bridges this one is no better.</source>
      <translation>Tieni il modello integrato: sui tuoi ponti questo non è migliore.</translation>
    </message>
    <message>
      <source>Of the {total} scored bridges, {high} are of class High. The first {visits} inspections would find this many of them: {found}.</source>
      <translation>Su {total} ponti valutati, {high} sono in classe Alta. Le prime {visits} ispezioni ne troverebbero: {found}.</translation>
    </message>
    <message>
      <source>The most probable class is High for {share} of them. Choose bridges by probability, not by class.</source>
      <translation>La classe più probabile ne riconosce una quota pari a {share}. Scegli i ponti in base alla probabilità, non alla classe.</translation>
    </message>
    <message>
      <source>On {count} labelled bridges the model gave the right class {right} of the time, and too low a class {low} of the time. Its weighted F1 is {f1} (95% interval {start} to {end}); 1 would be perfect.</source>
      <translation>Su {count} ponti etichettati il modello ha dato la classe giusta nel {right} dei casi e una classe troppo bassa nel {low}. Il suo F1 pesato è {f1} (intervallo al 95% da {start} a {end}); 1 sarebbe perfetto.</translation>
    </message>
    <message>
      <source>Do not use this model yet: on these labels it is not clearly better than guessing.</source>
      <translation>Non usare ancora questo modello: su queste etichette non è chiaramente migliore del tirare a indovinare.</translation>
    </message>
    <message>
      <source>These labels cannot choose a model: neither this one nor the built-in one is clearly better than guessing. Check the labels, and add more.</source>
      <translation>Queste etichette non bastano a scegliere un modello: né questo né quello integrato è chiaramente migliore del tirare a indovinare. Controlla le etichette e aggiungine altre.</translation>
    </message>
    <message>
      <source>Use this model: on your bridges it is clearly better than the built-in one.</source>
      <translation>Usa questo modello: sui tuoi ponti è chiaramente migliore di quello integrato.</translation>
    </message>
    <message>
      <source>Use this model: on your bridges it is a little better than the built-in one, though that may be chance.</source>
      <translation>Usa questo modello: sui tuoi ponti è un po' migliore di quello integrato, anche se potrebbe essere un caso.</translation>
    </message>
    <message>
      <source>this model</source>
      <translation>questo modello</translation>
    </message>
    <message>
      <source>at random</source>
      <translation>a caso</translation>
    </message>
    <message>
      <source>Of {total} rows, {used} have a usable label in '{field}' and {skipped} were skipped.</source>
      <translation>Su {total} righe, {used} hanno un'etichetta utilizzabile in '{field}' e {skipped} sono state saltate.</translation>
    </message>
    <message>
      <source>The labels were taken for: {risk}.</source>
      <translation>Le etichette sono state intese come: {risk}.</translation>
    </message>
    <message>
      <source>Inspection facts and recorded classes were hidden from the model while it was scored.</source>
      <translation>Durante la valutazione i dati di ispezione e le classi registrate sono stati nascosti al modello.</translation>
    </message>
    <message>
      <source>No labelled bridge is of class {names}, so nothing was measured there.</source>
      <translation>Nessun ponte etichettato è di classe {names}, quindi lì non è stato misurato nulla.</translation>
    </message>
    <message>
      <source>Use this model: it is clearly better than guessing.</source>
      <translation>Usa questo modello: è chiaramente migliore del tirare a indovinare.</translation>
    </message>
    <message>
      <source>Model: {name}.</source>
      <translation>Modello: {name}.</translation>
    </message>
    <message>
      <source>The scores come from {folds}-fold cross-validation repeated {repeats} times, with every choice made again inside each fold.</source>
      <translation>I risultati derivano da una validazione incrociata in {folds} parti ripetuta {repeats} volte, rifacendo ogni scelta all'interno di ciascuna parte.</translation>
    </message>
    <message>
      <source>The scores come from a test part of {count} bridges, which was scored once and played no part in training or in any choice.</source>
      <translation>I risultati derivano da un insieme di test di {count} ponti, valutato una sola volta e mai usato per l'addestramento né per alcuna scelta.</translation>
    </message>
    <message>
      <source>The saved model ({method}) was then refitted on all the labels.</source>
      <translation>Il modello salvato ({method}) è stato poi riaddestrato su tutte le etichette.</translation>
    </message>
    <message>
      <source>The saved model ({method}) is the one tested; it was not refitted.</source>
      <translation>Il modello salvato ({method}) è quello valutato; non è stato riaddestrato.</translation>
    </message>
    <message>
      <source>Each group stayed on one side of every split.</source>
      <translation>Ogni gruppo è rimasto da un solo lato di ogni suddivisione.</translation>
    </message>
    <message>
      <source>Only one answer is ever written for these, so they did not teach the model how common it is: {names}.</source>
      <translation>Per questi attributi è scritta sempre la stessa risposta, quindi il modello non ne ha appreso la frequenza: {names}.</translation>
    </message>
    <message>
      <source>The model keeps five outputs, and the tables can still give such a class.</source>
      <translation>Il modello mantiene cinque uscite, e le tabelle possono comunque dare una di queste classi.</translation>
    </message>
    <message>
      <source>These classes have too few labels for their scores to mean much: {names}.</source>
      <translation>Queste classi hanno troppo poche etichette perché i loro risultati siano significativi: {names}.</translation>
    </message>
    <message>
      <source>Only {count} bridges were scored, so every score is rough.</source>
      <translation>Sono stati valutati solo {count} ponti, quindi ogni risultato è approssimativo.</translation>
    </message>
    <message>
      <source>Few groups were scored. The intervals treat bridges as independent and are too narrow.</source>
      <translation>Sono stati valutati pochi gruppi. Gli intervalli considerano i ponti indipendenti e sono troppo stretti.</translation>
    </message>
    <message>
      <source>The tables cannot produce many of these labels. Check the labels, the PGA and the tables.</source>
      <translation>Le tabelle non possono produrre molte di queste etichette. Controlla le etichette, la PGA e le tabelle.</translation>
    </message>
    <message>
      <source>These bridges taught the built-in model, which flatters it and any guided model.</source>
      <translation>Questi ponti sono serviti ad addestrare il modello integrato, il che favorisce quello e ogni modello guidato.</translation>
    </message>
    <message>
      <source>The model is not clearly better than always giving the commonest class. Do not rely on it.</source>
      <translation>Il modello non è nettamente migliore del dare sempre la classe più comune. Non farci affidamento.</translation>
    </message>
    <message>
      <source>The model is overconfident: it claims to be right {stated} of the time. Do not take its probabilities or its cautious class at face value.</source>
      <translation>Il modello è troppo sicuro di sé: dichiara di avere ragione nel {stated} dei casi. Non prendere alla lettera le sue probabilità né la sua classe cautelativa.</translation>
    </message>
    <message>
      <source>The search was cut short and kept the best so far. Another run may get further.</source>
      <translation>La ricerca è stata interrotta e ha tenuto il miglior risultato trovato. Un'altra esecuzione potrebbe fare di meglio.</translation>
    </message>
    <message>
      <source>The model keeps five outputs, but will hardly ever give such a class.</source>
      <translation>Il modello mantiene cinque uscite, ma non darà quasi mai una di queste classi.</translation>
    </message>
    <message>
      <source>The model cannot tell whether it was trained on these bridges. If so, scores flatter.</source>
      <translation>Non si può stabilire se il modello è stato addestrato su questi ponti. In tal caso i risultati sono ottimistici.</translation>
    </message>
    <message>
      <source>The model's extra fields are missing here: {names}.</source>
      <translation>Qui mancano i campi aggiuntivi del modello: {names}.</translation>
    </message>
    <message>
      <source>The labelled bridges differ from the unlabelled ones in: {names}. Expect worse scores on the unlabelled bridges, and inspect a random sample of them to find out.</source>
      <translation>I ponti etichettati differiscono dagli altri per: {names}. Aspettati risultati peggiori sui ponti non etichettati, e ispezionane un campione casuale per verificarlo.</translation>
    </message>
    <message>
      <source>About {share} of these bridges match the model's training data, so the scores flatter it. Evaluate it on other bridges.</source>
      <translation>Circa il {share} di questi ponti coincide con i dati di addestramento del modello, quindi i risultati sono ottimistici. Valutalo su altri ponti.</translation>
    </message>
    <message>
      <source>The labelled bridges were not compared with the unlabelled ones.</source>
      <translation>I ponti etichettati non sono stati confrontati con quelli non etichettati.</translation>
    </message>
    <message>
      <source>The rates of deterioration come from US bridges, and have not been tested in Italy. The counts are far less certain than the order of the bridges: one US state worsened at three times the usual rate.</source>
      <translation>Le velocità di degrado provengono da ponti statunitensi e non sono state verificate in Italia. I conteggi sono molto meno certi dell'ordine dei ponti: in uno Stato americano il degrado è stato tre volte più rapido del consueto.</translation>
    </message>
    <message>
      <source>recorded class</source>
      <translation>classe registrata</translation>
    </message>
    <message>
      <source>defect level</source>
      <translation>livello di difettosità</translation>
    </message>
    <message>
      <source>Expected bridges</source>
      <translation>Ponti attesi</translation>
    </message>
    <message>
      <source>Expected H bridges</source>
      <translation>Ponti H attesi</translation>
    </message>
    <message>
      <source>No date</source>
      <translation>Data mancante</translation>
    </message>
    <message>
      <source>Forecast: {risk}</source>
      <translation>Previsione: {risk}</translation>
    </message>
    <message>
      <source>Inspections added</source>
      <translation>Ispezioni aggiunte</translation>
    </message>
    <message>
      <source>Check of {name}</source>
      <translation>Controllo di {name}</translation>
    </message>
    <message>
      <source>other fields</source>
      <translation>altri campi</translation>
    </message>
    <message>
      <source>no field</source>
      <translation>nessun campo</translation>
    </message>
    <message>
      <source>Inspection overdue</source>
      <translation>Ispezione scaduta</translation>
    </message>
    <message>
      <source>Never inspected</source>
      <translation>Mai ispezionati</translation>
    </message>
    <message>
      <source>Visits planned for {year}</source>
      <translation>Visite previste nel {year}</translation>
    </message>
    <message>
      <source>Works planned</source>
      <translation>Lavori in programma</translation>
    </message>
    <message>
      <source>Class higher than last time</source>
      <translation>Classe salita dall'ultima volta</translation>
    </message>
    <message>
      <source>Class lower than last time</source>
      <translation>Classe scesa dall'ultima volta</translation>
    </message>
    <message>
      <source>Recorded class in conflict</source>
      <translation>Classe registrata in conflitto</translation>
    </message>
    <message>
      <source>Census</source>
      <translation>Censimento</translation>
    </message>
    <message>
      <source>To answer</source>
      <translation>Dati mancanti</translation>
    </message>
    <message>
      <source>Questions</source>
      <translation>Domande</translation>
    </message>
    <message>
      <source>The census is in the Italian terms of the Guidelines' form, as far as we know them. A blank is unknown. This is no official format.</source>
      <translation>Il censimento usa i termini della scheda delle Linee Guida, per quanto ci sono noti. Una cella vuota è un dato non noto. Non è un formato ufficiale.</translation>
    </message>
    <message>
      <source>The fewest answers after which the tables alone give the class, whatever the answers are. The tables are a transcription that was not checked against the decree.</source>
      <translation>Il minimo di risposte con cui la classe discende dalle sole tabelle, quali che siano le risposte. Le tabelle sono una trascrizione non verificata sul decreto.</translation>
    </message>
    <message>
      <source>Fill in the yellow cells that you can, and give this workbook to 'Add inspections'. Then classify the result. Only a defect level makes a bridge count as inspected: give the date of that inspection too. Keep the headers as they are.</source>
      <translation>Compila le celle gialle che puoi e passa questo file ad 'Aggiungi le ispezioni'. Poi classifica il risultato. Solo un livello di difettosità fa risultare ispezionato un ponte: indica anche la data di quell'ispezione. Non modificare le intestazioni.</translation>
    </message>
    <message>
      <source>The day on which the defect level was found.</source>
      <translation>Il giorno in cui è stato rilevato il livello di difettosità.</translation>
    </message>
    <message>
      <source>Asked on</source>
      <translation>Data della richiesta</translation>
    </message>
    <message>
      <source>The year of the last major works, or 0 if there were none.</source>
      <translation>L'anno degli ultimi interventi sostanziali, oppure 0 se non ce ne sono stati.</translation>
    </message>
    <message>
      <source>Date of the inspection</source>
      <translation>Data dell'ispezione</translation>
    </message>
    <message>
      <source>{risk}: source</source>
      <translation>{risk}: origine</translation>
    </message>
    <message>
      <source>{risk}: estimate only</source>
      <translation>{risk}: solo stima</translation>
    </message>
    <message>
      <source>{risk}: probability</source>
      <translation>{risk}: probabilità</translation>
    </message>
    <message>
      <source>{risk}: to answer</source>
      <translation>{risk}: dati mancanti</translation>
    </message>
    <message>
      <source>{low} to {high}; median {median}, mean {mean} ± {spread}</source>
      <translation>da {low} a {high}; mediana {median}, media {mean} ± {spread}</translation>
    </message>
    <message>
      <source>The most probable class is right</source>
      <translation>La classe più probabile è giusta</translation>
    </message>
    <message>
      <source>The class is High</source>
      <translation>La classe è Alta</translation>
    </message>
    <message>
      <source>Drop in weighted F1</source>
      <translation>Calo dell'F1 pesato</translation>
    </message>
    <message>
      <source>Mean weighted F1</source>
      <translation>F1 pesato medio</translation>
    </message>
    <message>
      <source>Training report</source>
      <translation>Rapporto di addestramento</translation>
    </message>
    <message>
      <source>Evaluation report</source>
      <translation>Rapporto di valutazione</translation>
    </message>
    <message>
      <source>Stated probability</source>
      <translation>Probabilità dichiarata</translation>
    </message>
    <message>
      <source>Observed share</source>
      <translation>Quota osservata</translation>
    </message>
    <message>
      <source>Permutations</source>
      <translation>Permutazioni</translation>
    </message>
    <message>
      <source>Mean drop so far</source>
      <translation>Calo medio progressivo</translation>
    </message>
    <message>
      <source>validation</source>
      <translation>validazione</translation>
    </message>
    <message>
      <source>The report has no figures.</source>
      <translation>Il rapporto è senza grafici.</translation>
    </message>
    <message>
      <source>Step of training</source>
      <translation>Passo di addestramento</translation>
    </message>
    <message>
      <source>Programme</source>
      <translation>Programma</translation>
    </message>
    <message>
      <source>Unfunded in class H</source>
      <translation>Non finanziati in classe Alta</translation>
    </message>
    <message>
      <source>Inspect first</source>
      <translation>Da ispezionare prima</translation>
    </message>
    <message>
      <source>Needs attention</source>
      <translation>Da verificare</translation>
    </message>
    <message>
      <source>{risk}, as of {day}. Model: {name}. These are screening estimates, not the statutory class.</source>
      <translation>{risk}, al {day}. Modello: {name}. Sono stime preliminari, non la classe di attenzione ufficiale.</translation>
    </message>
    <message>
      <source>The budget is {amount} euro in each year from {first} to {last}. Unspent money is not carried over, prices do not rise, and each work is paid and takes effect in one year.</source>
      <translation>Il budget è di {amount} euro per ogni anno dal {first} al {last}. I residui non passano all'anno dopo, i prezzi non crescono, e ogni intervento è pagato e ha effetto in un solo anno.</translation>
    </message>
    <message>
      <source>The benefit is the fall in the expected class weights ({weights}, from L to H), summed over {horizon} years and discounted by {discount:g}% a year. The defaults are our assumptions.</source>
      <translation>Il beneficio è la riduzione dei pesi attesi delle classi ({weights}, da Bassa ad Alta), sommata su {horizon} anni e attualizzata al {discount:g}% annuo. I valori predefiniti sono nostre ipotesi.</translation>
    </message>
    <message>
      <source>A bridge gets at most two works, and none without an inspected defect level or a recorded class, unless you committed them.</source>
      <translation>Un ponte riceve al massimo due interventi, e nessuno senza un livello di difettosità rilevato o una classe registrata, salvo quelli già impegnati.</translation>
    </message>
    <message>
      <source>The classes before and after are the most probable ones, with the defects as last found. The outlook and the benefit also age the defects, with no other maintenance.</source>
      <translation>Le classi prima e dopo sono le più probabili, con i difetti dell'ultimo rilievo. La previsione e il beneficio tengono conto anche del degrado, senza altra manutenzione.</translation>
    </message>
    <message>
      <source>The built-in actions are our assumptions, except the 68% of a rehabilitation, which is the convention of the US Federal Highway Administration. Version of the table used: {version}.</source>
      <translation>Gli interventi predefiniti sono nostre ipotesi, tranne il 68% del risanamento, che è la convenzione della Federal Highway Administration statunitense. Versione della tabella usata: {version}.</translation>
    </message>
    <message>
      <source>Actions</source>
      <translation>Interventi</translation>
    </message>
    <message>
      <source>Assumptions</source>
      <translation>Ipotesi</translation>
    </message>
    <message>
      <source>Works programme</source>
      <translation>Programma dei lavori</translation>
    </message>
    <message>
      <source>A new bridge of the same size, with defect level {level}</source>
      <translation>Un ponte nuovo delle stesse dimensioni, con livello di difettosità: {level}</translation>
    </message>
    <message>
      <source>A replacement costs {amount} euro for each square metre of deck, unless the bridge has its own cost.</source>
      <translation>Una sostituzione costa {amount} euro per metro quadrato di impalcato, se il ponte non ha un costo proprio.</translation>
    </message>
    <message>
      <source>Replacement costs are those given for each bridge.</source>
      <translation>I costi di sostituzione sono quelli indicati per ogni ponte.</translation>
    </message>
    <message>
      <source>Each bridge counts in proportion to its length.</source>
      <translation>Ogni ponte conta in proporzione alla sua lunghezza.</translation>
    </message>
    <message>
      <source>Each bridge counts in proportion to WEIGHT.</source>
      <translation>Ogni ponte conta in proporzione a WEIGHT.</translation>
    </message>
    <message>
      <source>{action}, at {cost:g}% of a replacement. {effects}.</source>
      <translation>{action}, al {cost:g}% di una sostituzione. {effects}.</translation>
    </message>
    <message>
      <source>Without the works</source>
      <translation>Senza i lavori</translation>
    </message>
    <message>
      <source>With the works</source>
      <translation>Con i lavori</translation>
    </message>
    <message>
      <source>Action</source>
      <translation>Intervento</translation>
    </message>
    <message>
      <source>Cost</source>
      <translation>Costo</translation>
    </message>
    <message>
      <source>Class before</source>
      <translation>Classe prima</translation>
    </message>
    <message>
      <source>Class after</source>
      <translation>Classe dopo</translation>
    </message>
    <message>
      <source>Running total</source>
      <translation>Totale progressivo</translation>
    </message>
    <message>
      <source>Reason</source>
      <translation>Motivo</translation>
    </message>
    <message>
      <source>Inspected</source>
      <translation>Ispezionato</translation>
    </message>
    <message>
      <source>Works needed</source>
      <translation>Lavori necessari</translation>
    </message>
    <message>
      <source>Sum needed</source>
      <translation>Somma necessaria</translation>
    </message>
    <message>
      <source>Estimated class</source>
      <translation>Classe stimata</translation>
    </message>
    <message>
      <source>Works if the estimate holds</source>
      <translation>Lavori se la stima è confermata</translation>
    </message>
    <message>
      <source>Counts as major works in that year</source>
      <translation>Vale come manutenzione significativa in quell'anno</translation>
    </message>
    <message>
      <source>Row</source>
      <translation>Riga</translation>
    </message>
    <message>
      <source>Code</source>
      <translation>Codice</translation>
    </message>
    <message>
      <source>no row gives a level for {values}</source>
      <translation>nessuna riga dà un livello per {values}</translation>
    </message>
    <message>
      <source>not known: {names}</source>
      <translation>non noto: {names}</translation>
    </message>
    <message>
      <source>no PGA</source>
      <translation>manca la PGA</translation>
    </message>
    <message>
      <source>no span, span count, scheme or material</source>
      <translation>mancano luce, numero di campate, schema e materiale</translation>
    </message>
    <message>
      <source>it has none of the classes</source>
      <translation>non ha nessuna delle classi</translation>
    </message>
    <message>
      <source>Too many unknown facts meet in the step '{name}'. Record more of them, or split the step.</source>
      <translation>Nel passo '{name}' confluiscono troppi dati ignoti. Registrane di più, oppure dividi il passo.</translation>
    </message>
    <message>
      <source>'assumed' is {values}, but must hold one probability for each option, with a sum of 1</source>
      <translation>'assumed' vale {values}, ma deve contenere una probabilità per ogni opzione, con somma 1</translation>
    </message>
    <message>
      <source>'evidence' is {value}, but requires two options, a numeric 'from', and a positive 'below' and 'sigma'</source>
      <translation>'evidence' vale {value}, ma richiede due opzioni, un 'from' numerico, e 'below' e 'sigma' positivi</translation>
    </message>
    <message>
      <source>the options must hold each of these once: {names}</source>
      <translation>le opzioni devono contenere una sola volta ciascuno di questi: {names}</translation>
    </message>
    <message>
      <source>{row} should hold {count} values</source>
      <translation>{row} deve contenere {count} valori</translation>
    </message>
    <message>
      <source>step '{name}'</source>
      <translation>passo '{name}'</translation>
    </message>
    <message>
      <source>{part} is missing or unknown</source>
      <translation>{part} è mancante o sconosciuto</translation>
    </message>
    <message>
      <source>The line 'Bridge Risk {key}:' in the layer's abstract has been edited or cut short. Restore or delete it under Layer Properties &gt; Metadata &gt; Abstract.</source>
      <translation>La riga 'Bridge Risk {key}:' nel riassunto del layer è stata modificata o troncata. Ripristinala o eliminala in Proprietà layer &gt; Metadati &gt; Riassunto.</translation>
    </message>
    <message>
      <source>it must be a list of records, each with a name</source>
      <translation>deve essere un elenco di voci, ciascuna con un nome</translation>
    </message>
    <message>
      <source>it has more than {count} steps</source>
      <translation>ha più di {count} passi</translation>
    </message>
    <message>
      <source>the name '{name}' is used twice</source>
      <translation>il nome '{name}' è usato due volte</translation>
    </message>
    <message>
      <source>no class reads it. To replace a step, give it the same name</source>
      <translation>nessuna classe lo usa. Per sostituire un passo, dagli lo stesso nome</translation>
    </message>
    <message>
      <source>attribute '{name}'</source>
      <translation>attributo '{name}'</translation>
    </message>
    <message>
      <source>fact '{name}'</source>
      <translation>dato '{name}'</translation>
    </message>
    <message>
      <source>risk '{name}'</source>
      <translation>rischio '{name}'</translation>
    </message>
    <message>
      <source>'prefix' is '{prefix}', but must be unique and in lower case</source>
      <translation>'prefix' vale '{prefix}', ma deve essere univoco e in minuscolo</translation>
    </message>
    <message>
      <source>'{name}' depends on itself</source>
      <translation>'{name}' dipende da sé stesso</translation>
    </message>
    <message>
      <source>{name} does not give a class from L to H</source>
      <translation>{name} non dà una classe da L a H</translation>
    </message>
    <message>
      <source>'edges' is {edges}, but they must rise and have the form '&gt; 20' or '&gt;= 0.05'</source>
      <translation>'edges' vale {edges}, ma le soglie devono essere crescenti e scritte come '&gt; 20' o '&gt;= 0.05'</translation>
    </message>
    <message>
      <source>it needs one of: {names}</source>
      <translation>serve una tra queste chiavi: {names}</translation>
    </message>
    <message>
      <source>the edge {number} can be read in two ways: write it as {whole} or {decimal}</source>
      <translation>la soglia {number} si può leggere in due modi: scrivila come {whole} o {decimal}</translation>
    </message>
    <message>
      <source>{name} is a number, so it needs a step of bands first</source>
      <translation>{name} è un numero, quindi serve prima un passo a fasce</translation>
    </message>
    <message>
      <source>it has more than {count} cells: split it into several steps</source>
      <translation>ha più di {count} celle: dividilo in più passi</translation>
    </message>
    <message>
      <source>it has more than {count} distinct values: split it into several steps</source>
      <translation>ha più di {count} valori distinti: dividilo in più passi</translation>
    </message>
    <message>
      <source>'{key}' is not one of: {names}</source>
      <translation>'{key}' non è tra questi: {names}</translation>
    </message>
    <message>
      <source>a cell is not filled in</source>
      <translation>una cella non è compilata</translation>
    </message>
    <message>
      <source>the row '{name}' is given twice in 'cells'</source>
      <translation>la riga '{name}' compare due volte in 'cells'</translation>
    </message>
    <message>
      <source>{name} is not a number</source>
      <translation>{name} non è un numero</translation>
    </message>
    <message>
      <source>{name} does not give Yes or No</source>
      <translation>{name} non dà Yes o No</translation>
    </message>
    <message>
      <source>these must be text: {names}</source>
      <translation>questi devono essere testo: {names}</translation>
    </message>
    <message>
      <source>{record} is {recorded}, but {fact} allows no class below {bound}</source>
      <translation>{record} è {recorded}, ma {fact} non consente una classe inferiore a {bound}</translation>
    </message>
    <message>
      <source>{record} is {recorded}, but {fact} allows no class above {bound}</source>
      <translation>{record} è {recorded}, ma {fact} non consente una classe superiore a {bound}</translation>
    </message>
    <message>
      <source>{record} is {recorded}, which the bridge's data exclude</source>
      <translation>{record} è {recorded}, ma i dati del ponte la escludono</translation>
    </message>
    <message>
      <source>{fact} replaces {record}</source>
      <translation>{fact} sostituisce {record}</translation>
    </message>
    <message>
      <source>{record} is older than the works</source>
      <translation>{record}: è precedente ai lavori</translation>
    </message>
    <message>
      <source>the set of its data</source>
      <translation>l'insieme dei suoi dati</translation>
    </message>
    <message>
      <source>Total length</source>
      <translation>Lunghezza totale</translation>
    </message>
    <message>
      <source>Length of the whole bridge, in metres.</source>
      <translation>Lunghezza dell'intero ponte, in metri.</translation>
    </message>
    <message>
      <source>Longest span</source>
      <translation>Luce massima</translation>
    </message>
    <message>
      <source>The longest span in metres, or a list of spans such as 20+35+20.</source>
      <translation>La luce della campata più lunga in metri, o un elenco di luci come 20+35+20.</translation>
    </message>
    <message>
      <source>Number of spans</source>
      <translation>Numero di campate</translation>
    </message>
    <message>
      <source>How many spans the bridge has.</source>
      <translation>Quante campate ha il ponte.</translation>
    </message>
    <message>
      <source>Daily traffic</source>
      <translation>Traffico medio giornaliero</translation>
    </message>
    <message>
      <source>Average vehicles a day, or a band such as &lt;=10000.</source>
      <translation>Veicoli medi al giorno, o una fascia come &lt;=10000.</translation>
    </message>
    <message>
      <source>Daily truck traffic</source>
      <translation>Traffico giornaliero di veicoli commerciali</translation>
    </message>
    <message>
      <source>Average trucks a day, or a band such as &gt;=700.</source>
      <translation>Veicoli commerciali medi al giorno, o una fascia come &gt;=700.</translation>
    </message>
    <message>
      <source>Static scheme</source>
      <translation>Schema statico</translation>
    </message>
    <message>
      <source>The kind of structure. A value such as 'Travate continue' also settles continuity.</source>
      <translation>La tipologia strutturale. Un valore come 'Travate continue' stabilisce anche la continuità.</translation>
    </message>
    <message>
      <source>Deck material</source>
      <translation>Materiale dell'impalcato</translation>
    </message>
    <message>
      <source>What the deck is made of. RC is reinforced concrete, PRC prestressed or precast.</source>
      <translation>Di che cosa è fatto l'impalcato. RC è il cemento armato, PRC il precompresso o prefabbricato.</translation>
    </message>
    <message>
      <source>Year built</source>
      <translation>Anno di costruzione</translation>
    </message>
    <message>
      <source>A year, a date or a period such as anni '60 or ante 1945.</source>
      <translation>Un anno, una data o un periodo come anni '60 o ante 1945.</translation>
    </message>
    <message>
      <source>Design code</source>
      <translation>Norma di progetto</translation>
    </message>
    <message>
      <source>The class of the code that the bridge was designed to: A (oldest), B or C.</source>
      <translation>La classe della norma con cui il ponte è stato progettato: A (la più vecchia), B o C.</translation>
    </message>
    <message>
      <source>Obstacle crossed</source>
      <translation>Ostacolo scavalcato</translation>
    </message>
    <message>
      <source>What passes under the bridge.</source>
      <translation>Che cosa passa sotto il ponte.</translation>
    </message>
    <message>
      <source>Alternative routes</source>
      <translation>Alternative stradali</translation>
    </message>
    <message>
      <source>Whether traffic has another way if the bridge closes.</source>
      <translation>Se il traffico ha un altro percorso in caso di chiusura del ponte.</translation>
    </message>
    <message>
      <source>Load limit</source>
      <translation>Limitazione di carico</translation>
    </message>
    <message>
      <source>Tonnes, or a class: A (over 44 t, or no limit), B (44), C (26), D (8), E (3.5).</source>
      <translation>Tonnellate, o una classe: A (oltre 44 t, o nessun limite), B (44), C (26), D (8), E (3,5).</translation>
    </message>
    <message>
      <source>Seismic design</source>
      <translation>Progettazione sismica</translation>
    </message>
    <message>
      <source>Designed or retrofitted to the seismic rules that followed March 2003. If unknown, No before 2003.</source>
      <translation>Progettato o adeguato secondo le norme sismiche successive al marzo 2003. Se non è noto, No prima del 2003.</translation>
    </message>
    <message>
      <source>Peak ground acceleration (PGA)</source>
      <translation>Accelerazione di picco al suolo (PGA)</translation>
    </message>
    <message>
      <source>In g, on rock, for a return period of 475 years. A bridge without it gets no seismic class.</source>
      <translation>In g, su roccia, per un periodo di ritorno di 475 anni. Un ponte che ne è privo non riceve la classe sismica.</translation>
    </message>
    <message>
      <source>Continuous</source>
      <translation>Continuità</translation>
    </message>
    <message>
      <source>Whether the structure is statically indeterminate.</source>
      <translation>Se la struttura è iperstatica.</translation>
    </message>
    <message>
      <source>Strategic</source>
      <translation>Opera strategica</translation>
    </message>
    <message>
      <source>Whether the bridge is strategic for civil protection.</source>
      <translation>Se il ponte è strategico per la protezione civile.</translation>
    </message>
    <message>
      <source>Pedestrians</source>
      <translation>Pedoni</translation>
    </message>
    <message>
      <source>Whether people often cross on foot.</source>
      <translation>Se il passaggio di pedoni è frequente.</translation>
    </message>
    <message>
      <source>Soil category</source>
      <translation>Categoria di sottosuolo</translation>
    </message>
    <message>
      <source>The ground category, A to E.</source>
      <translation>La categoria di sottosuolo, da A a E.</translation>
    </message>
    <message>
      <source>Topographic category</source>
      <translation>Categoria topografica</translation>
    </message>
    <message>
      <source>T1 (flat) to T4 (steep ridge).</source>
      <translation>Da T1 (pianeggiante) a T4 (cresta ripida).</translation>
    </message>
    <message>
      <source>Lanes</source>
      <translation>Corsie</translation>
    </message>
    <message>
      <source>How many traffic lanes the bridge carries, in both directions.</source>
      <translation>Il numero di corsie del ponte, nei due sensi di marcia.</translation>
    </message>
    <message>
      <source>Year of the last major works</source>
      <translation>Anno dell'ultimo intervento significativo</translation>
    </message>
    <message>
      <source>The year of the last major works. A blank or 0 means that there were none.</source>
      <translation>L'anno dell'ultimo intervento significativo. Una cella vuota o 0 indica che non ce ne sono stati.</translation>
    </message>
    <message>
      <source>Whether the beams rest on half joints. 'Travate Gerber' also settles it.</source>
      <translation>Se le travi poggiano su selle Gerber. Lo indica anche 'Travate Gerber'.</translation>
    </message>
    <message>
      <source>Exposed to salts</source>
      <translation>Esposizione a sali</translation>
    </message>
    <message>
      <source>Whether sea spray or de-icing salts reach the structure.</source>
      <translation>Se la struttura è esposta ad aerosol marino o a sali antigelo.</translation>
    </message>
    <message>
      <source>Post-tensioned</source>
      <translation>Cavi post-tesi</translation>
    </message>
    <message>
      <source>Whether the deck has post-tensioned cables, which call for a special inspection.</source>
      <translation>Se l'impalcato ha cavi post-tesi, che richiedono un'ispezione speciale.</translation>
    </message>
    <message>
      <source>Grade of the obstacle</source>
      <translation>Classe dell'ente scavalcato</translation>
    </message>
    <message>
      <source>How much the obstacle matters: L, M or H. It wins over the kind of obstacle.</source>
      <translation>L'importanza dell'ente scavalcato: Bassa, Media o Alta. Prevale sul tipo di ostacolo.</translation>
    </message>
    <message>
      <source>Shear-wave velocity (Vs30)</source>
      <translation>Velocità delle onde di taglio (Vs30)</translation>
    </message>
    <message>
      <source>In m/s, over the top 30 m. It is evidence of the soil where that is unknown.</source>
      <translation>In m/s, nei primi 30 m. È un indizio della categoria di sottosuolo, se questa non è nota.</translation>
    </message>
    <message>
      <source>Daily trucks per lane</source>
      <translation>Veicoli commerciali al giorno per corsia</translation>
    </message>
    <message>
      <source>Average trucks a day in one lane. It wins over the truck traffic over the lanes.</source>
      <translation>Media giornaliera dei veicoli commerciali su una corsia. Prevale sul traffico pesante diviso per le corsie.</translation>
    </message>
    <message>
      <source>Carriageways</source>
      <translation>Carreggiate</translation>
    </message>
    <message>
      <source>How many carriageways. It multiplies lanes that are given per carriageway.</source>
      <translation>Il numero di carreggiate. Moltiplica le corsie indicate per carreggiata.</translation>
    </message>
    <message>
      <source>Deck width</source>
      <translation>Larghezza dell'impalcato</translation>
    </message>
    <message>
      <source>The total width of the deck, in metres. No class depends on it.</source>
      <translation>La larghezza totale dell'impalcato, in metri. Nessuna classe ne dipende.</translation>
    </message>
    <message>
      <source>Irregular</source>
      <translation>Elementi di vulnerabilità</translation>
    </message>
    <message>
      <source>From an inspection: a skew or curved deck, single-column piers or poor bearings.</source>
      <translation>Da un'ispezione: impalcato sghembo o in curva, pile a colonna singola o appoggi inadeguati.</translation>
    </message>
    <message>
      <source>Defect level</source>
      <translation>Livello di difettosità</translation>
    </message>
    <message>
      <source>From an inspection: L to H, 1 to 5, or words such as Medio-Alto.</source>
      <translation>Da un'ispezione: da L a H, da 1 a 5, o parole come Medio-Alto.</translation>
    </message>
    <message>
      <source>Seismic defect level</source>
      <translation>Livello di difettosità sismica</translation>
    </message>
    <message>
      <source>The defect level for the seismic class, where it differs from the general one.</source>
      <translation>Il livello di difettosità per la classe sismica, se diverso da quello generale.</translation>
    </message>
    <message>
      <source>Recorded class</source>
      <translation>Classe registrata</translation>
    </message>
    <message>
      <source>The seismic class that the owner has already assigned. It wins over the estimate.</source>
      <translation>La classe sismica che il gestore ha già assegnato. Prevale sulla stima.</translation>
    </message>
    <message>
      <source>Recorded structural class</source>
      <translation>Classe strutturale registrata</translation>
    </message>
    <message>
      <source>The structural class that the owner has already assigned. It wins over the estimate.</source>
      <translation>La classe strutturale già assegnata dal gestore. Prevale sulla stima.</translation>
    </message>
    <message>
      <source>Recorded landslide class</source>
      <translation>Classe frane registrata</translation>
    </message>
    <message>
      <source>The landslide class that the owner has assigned. It is never estimated.</source>
      <translation>La classe frane assegnata dal gestore. Non viene mai stimata.</translation>
    </message>
    <message>
      <source>Recorded hydraulic class</source>
      <translation>Classe idraulica registrata</translation>
    </message>
    <message>
      <source>The hydraulic class that the owner has assigned. It is never estimated.</source>
      <translation>La classe idraulica assegnata dal gestore. Non viene mai stimata.</translation>
    </message>
    <message>
      <source>Recorded overall class</source>
      <translation>Classe complessiva registrata</translation>
    </message>
    <message>
      <source>The overall class that the owner has assigned.</source>
      <translation>La classe complessiva assegnata dal gestore.</translation>
    </message>
    <message>
      <source>conflict</source>
      <translation>conflitto</translation>
    </message>
    <message>
      <source>superseded</source>
      <translation>dato superato</translation>
    </message>
    <message>
      <source>not understood</source>
      <translation>non compreso</translation>
    </message>
    <message>
      <source>ambiguous</source>
      <translation>ambiguo</translation>
    </message>
    <message>
      <source>impossible</source>
      <translation>impossibile</translation>
    </message>
    <message>
      <source>zero taken as not recorded</source>
      <translation>zero inteso come non rilevato</translation>
    </message>
    <message>
      <source>contradicts another field</source>
      <translation>in contrasto con un altro campo</translation>
    </message>
    <message>
      <source>doubtful, but used</source>
      <translation>dubbio, ma usato</translation>
    </message>
    <message>
      <source>closed to traffic, taken as class E</source>
      <translation>chiuso al traffico, assunto in classe E</translation>
    </message>
    <message>
      <source>empty field</source>
      <translation>campo vuoto</translation>
    </message>
    <message>
      <source>missing</source>
      <translation>mancante</translation>
    </message>
    <message>
      <source>only partly known</source>
      <translation>noto solo in parte</translation>
    </message>
    <message>
      <source>missing, taken as No before 2003</source>
      <translation>mancante, inteso come No prima del 2003</translation>
    </message>
    <message>
      <source>missing, taken as no newer than the bridge (our choice)</source>
      <translation>mancante, assunta non più recente del ponte (scelta nostra)</translation>
    </message>
    <message>
      <source>never seen in training</source>
      <translation>mai visto in addestramento</translation>
    </message>
    <message>
      <source>rare in training</source>
      <translation>raro in addestramento</translation>
    </message>
    <message>
      <source>outside the training range</source>
      <translation>fuori dall'intervallo di addestramento</translation>
    </message>
    <message>
      <source>Low</source>
      <translation>Bassa</translation>
    </message>
    <message>
      <source>Medium-low</source>
      <translation>Medio-bassa</translation>
    </message>
    <message>
      <source>Medium</source>
      <translation>Media</translation>
    </message>
    <message>
      <source>Medium-high</source>
      <translation>Medio-alta</translation>
    </message>
    <message>
      <source>High</source>
      <translation>Alta</translation>
    </message>
    <message>
      <source>Yes</source>
      <translation>Sì</translation>
    </message>
    <message>
      <source>No</source>
      <translation>No</translation>
    </message>
    <message>
      <source>Other</source>
      <translation>Altro</translation>
    </message>
    <message>
      <source>Arch</source>
      <translation>Arco</translation>
    </message>
    <message>
      <source>Beams</source>
      <translation>Travate</translation>
    </message>
    <message>
      <source>Slab</source>
      <translation>Soletta</translation>
    </message>
    <message>
      <source>Steel and concrete</source>
      <translation>Acciaio e calcestruzzo</translation>
    </message>
    <message>
      <source>Masonry</source>
      <translation>Muratura</translation>
    </message>
    <message>
      <source>Reinforced concrete</source>
      <translation>Cemento armato</translation>
    </message>
    <message>
      <source>Prestressed concrete</source>
      <translation>Cemento armato precompresso</translation>
    </message>
    <message>
      <source>Steel</source>
      <translation>Acciaio</translation>
    </message>
    <message>
      <source>Built-up area</source>
      <translation>Zona edificata</translation>
    </message>
    <message>
      <source>Natural discontinuity</source>
      <translation>Discontinuità naturale</translation>
    </message>
    <message>
      <source>River</source>
      <translation>Corso d'acqua</translation>
    </message>
    <message>
      <source>Primary road</source>
      <translation>Strada principale</translation>
    </message>
    <message>
      <source>Secondary road</source>
      <translation>Strada secondaria</translation>
    </message>
    <message>
      <source>Railway</source>
      <translation>Ferrovia</translation>
    </message>
    <message>
      <source>Ditch</source>
      <translation>Fosso</translation>
    </message>
    <message>
      <source>no limit, or over 44 t</source>
      <translation>nessun limite, o oltre 44 t</translation>
    </message>
    <message>
      <source>oldest codes</source>
      <translation>norme più vecchie</translation>
    </message>
    <message>
      <source>intermediate codes</source>
      <translation>norme intermedie</translation>
    </message>
    <message>
      <source>recent codes</source>
      <translation>norme recenti</translation>
    </message>
    <message>
      <source>metres</source>
      <translation>metri</translation>
    </message>
    <message>
      <source>kilometres</source>
      <translation>chilometri</translation>
    </message>
    <message>
      <source>centimetres</source>
      <translation>centimetri</translation>
    </message>
    <message>
      <source>millimetres</source>
      <translation>millimetri</translation>
    </message>
    <message>
      <source>feet</source>
      <translation>piedi</translation>
    </message>
    <message>
      <source>tonnes</source>
      <translation>tonnellate</translation>
    </message>
    <message>
      <source>quintals</source>
      <translation>quintali</translation>
    </message>
    <message>
      <source>vehicles a day</source>
      <translation>veicoli al giorno</translation>
    </message>
    <message>
      <source>thousands of vehicles a day</source>
      <translation>migliaia di veicoli al giorno</translation>
    </message>
    <message>
      <source>vehicles a year</source>
      <translation>veicoli all'anno</translation>
    </message>
    <message>
      <source>per cent of the traffic</source>
      <translation>percentuale del traffico</translation>
    </message>
    <message>
      <source>share of the traffic, from 0 to 1</source>
      <translation>quota del traffico, da 0 a 1</translation>
    </message>
    <message>
      <source>lanes in both directions</source>
      <translation>corsie nei due sensi</translation>
    </message>
    <message>
      <source>lanes per carriageway</source>
      <translation>corsie per carreggiata</translation>
    </message>
    <message>
      <source>tenths of g</source>
      <translation>decimi di g</translation>
    </message>
    <message>
      <source>seismic zone, 1 to 4</source>
      <translation>zona sismica, da 1 a 4</translation>
    </message>
    <message>
      <source>never</source>
      <translation>mai</translation>
    </message>
    <message>
      <source>A bridge has the class '{name}', which does not agree with its probabilities and score. Run 'Classify bridges' again, and give classes of your own as RECORDED_CLASS.</source>
      <translation>Un ponte ha la classe '{name}', che non concorda con le sue probabilità e il suo punteggio. Esegui di nuovo 'Classifica i ponti' e indica le tue classi in RECORDED_CLASS.</translation>
    </message>
    <message>
      <source>from the tables</source>
      <translation>da tabelle</translation>
    </message>
    <message>
      <source>Recorded, but impossible under its own facts</source>
      <translation>Registrata, ma impossibile con i dati del ponte</translation>
    </message>
    <message>
      <source>Record superseded by a newer finding</source>
      <translation>Dato registrato superato da un esito più recente</translation>
    </message>
    <message>
      <source>Inspect: must be included</source>
      <translation>Ispezionare: obbligatorio</translation>
    </message>
    <message>
      <source>Inspect: highest risk</source>
      <translation>Ispezionare: rischio più alto</translation>
    </message>
    <message>
      <source>Inspect: drawn at random</source>
      <translation>Ispezionare: estratto a sorte</translation>
    </message>
    <message>
      <source>Inspect: overdue</source>
      <translation>Ispezionare: scaduta</translation>
    </message>
    <message>
      <source>Inspect: due</source>
      <translation>Ispezionare: in scadenza</translation>
    </message>
    <message>
      <source>Inspect: special inspection</source>
      <translation>Ispezionare: ispezione speciale</translation>
    </message>
    <message>
      <source>Due, but beyond the budget</source>
      <translation>Dovuta, ma oltre il budget</translation>
    </message>
    <message>
      <source>Later</source>
      <translation>In seguito</translation>
    </message>
    <message>
      <source>Already inspected</source>
      <translation>Già ispezionato</translation>
    </message>
    <message>
      <source>Repeated row</source>
      <translation>Riga ripetuta</translation>
    </message>
    <message>
      <source>Repair</source>
      <translation>Riparazione</translation>
    </message>
    <message>
      <source>Rehabilitate</source>
      <translation>Risanamento</translation>
    </message>
    <message>
      <source>Retrofit</source>
      <translation>Adeguamento sismico</translation>
    </message>
    <message>
      <source>Replace</source>
      <translation>Sostituzione</translation>
    </message>
    <message>
      <source>Funded</source>
      <translation>Finanziato</translation>
    </message>
    <message>
      <source>Excluded</source>
      <translation>Escluso</translation>
    </message>
    <message>
      <source>No works</source>
      <translation>Nessun lavoro</translation>
    </message>
    <message>
      <source>Not inspected</source>
      <translation>Non ispezionato</translation>
    </message>
    <message>
      <source>Hot spot: above the mean</source>
      <translation>Zona critica: sopra la media</translation>
    </message>
    <message>
      <source>Cold spot: below the mean</source>
      <translation>Zona fredda: sotto la media</translation>
    </message>
    <message>
      <source>Neither</source>
      <translation>Né l'una né l'altra</translation>
    </message>
    <message>
      <source>Overdue</source>
      <translation>Ispezione scaduta</translation>
    </message>
    <message>
      <source>Due within a year</source>
      <translation>Scade entro un anno</translation>
    </message>
    <message>
      <source>Due later</source>
      <translation>Scade più avanti</translation>
    </message>
    <message>
      <source>Inspected, date unknown</source>
      <translation>Ispezionati, data ignota</translation>
    </message>
    <message>
      <source>Inspected, but has no class</source>
      <translation>Ispezionati, ma senza classe</translation>
    </message>
    <message>
      <source>No code</source>
      <translation>Codice mancante</translation>
    </message>
    <message>
      <source>Code not in the census</source>
      <translation>Codice assente dal censimento</translation>
    </message>
    <message>
      <source>Code of more than one bridge</source>
      <translation>Codice di più ponti</translation>
    </message>
    <message>
      <source>Code contradicted by the name or owner</source>
      <translation>Codice in contrasto con il nome o il proprietario</translation>
    </message>
    <message>
      <source>Not visited yet</source>
      <translation>Non ancora visitato</translation>
    </message>
    <message>
      <source>Date not understood</source>
      <translation>Data non compresa</translation>
    </message>
    <message>
      <source>Date in the future</source>
      <translation>Data futura</translation>
    </message>
    <message>
      <source>Date without a certain day</source>
      <translation>Data senza un giorno certo</translation>
    </message>
    <message>
      <source>Value not understood</source>
      <translation>Valore non compreso</translation>
    </message>
    <message>
      <source>Finding in a column that is not read</source>
      <translation>Esito in una colonna non letta</translation>
    </message>
    <message>
      <source>Disagreement on one day</source>
      <translation>Valori discordi nello stesso giorno</translation>
    </message>
    <message>
      <source>Values in unknown order</source>
      <translation>Valori di ordine temporale ignoto</translation>
    </message>
    <message>
      <source>Value edited since the last merge</source>
      <translation>Valore modificato dopo l'ultima unione</translation>
    </message>
    <message>
      <source>Defect not fully recorded</source>
      <translation>Difetto registrato in modo incompleto</translation>
    </message>
    <message>
      <source>Engineer's level below the proposed one</source>
      <translation>Livello del tecnico inferiore a quello proposto</translation>
    </message>
    <message>
      <source>Photograph not found</source>
      <translation>Fotografia non trovata</translation>
    </message>
    <message>
      <source>Present</source>
      <translation>Presente</translation>
    </message>
    <message>
      <source>To confirm</source>
      <translation>Da confermare</translation>
    </message>
    <message>
      <source>Repaired</source>
      <translation>Riparato</translation>
    </message>
    <message>
      <source>Not present (NP)</source>
      <translation>Non presente (NP)</translation>
    </message>
    <message>
      <source>Not detectable (NR)</source>
      <translation>Non rilevabile (NR)</translation>
    </message>
    <message>
      <source>Not applicable (NA)</source>
      <translation>Non applicabile (NA)</translation>
    </message>
    <message>
      <source>Uncertain</source>
      <translation>Incerto</translation>
    </message>
    <message>
      <source>class</source>
      <translation>classe</translation>
    </message>
    <message>
      <source>level, 1 to 5</source>
      <translation>livello, da 1 a 5</translation>
    </message>
    <message>
      <source>probability of {level}</source>
      <translation>probabilità di {level}</translation>
    </message>
    <message>
      <source>probability of the class</source>
      <translation>probabilità della classe</translation>
    </message>
    <message>
      <source>expected level</source>
      <translation>livello atteso</translation>
    </message>
    <message>
      <source>cautious class</source>
      <translation>classe cautelativa</translation>
    </message>
    <message>
      <source>origin of the class</source>
      <translation>origine della classe</translation>
    </message>
    <message>
      <source>notes</source>
      <translation>note</translation>
    </message>
    <message>
      <source>check of the recorded class</source>
      <translation>verifica della classe registrata</translation>
    </message>
    <message>
      <source>checksum of the inputs</source>
      <translation>codice di controllo dei dati</translation>
    </message>
    <message>
      <source>hazard</source>
      <translation>pericolosità</translation>
    </message>
    <message>
      <source>vulnerability</source>
      <translation>vulnerabilità</translation>
    </message>
    <message>
      <source>exposure</source>
      <translation>esposizione</translation>
    </message>
    <message>
      <source>best possible class</source>
      <translation>classe migliore possibile</translation>
    </message>
    <message>
      <source>worst possible class</source>
      <translation>classe peggiore possibile</translation>
    </message>
    <message>
      <source>to find out first</source>
      <translation>da accertare per primo</translation>
    </message>
    <message>
      <source>to find out from the desk</source>
      <translation>da accertare in ufficio</translation>
    </message>
    <message>
      <source>reasons</source>
      <translation>motivi</translation>
    </message>
    <message>
      <source>effects of the attributes</source>
      <translation>effetti degli attributi</translation>
    </message>
    <message>
      <source>rank in the plan</source>
      <translation>posizione nel piano</translation>
    </message>
    <message>
      <source>place in the plan</source>
      <translation>stato nel piano</translation>
    </message>
    <message>
      <source>reason for its place</source>
      <translation>motivo dello stato nel piano</translation>
    </message>
    <message>
      <source>running cost</source>
      <translation>costo progressivo</translation>
    </message>
    <message>
      <source>year of the plan</source>
      <translation>anno del piano</translation>
    </message>
    <message>
      <source>order of the visits</source>
      <translation>ordine delle visite</translation>
    </message>
    <message>
      <source>team</source>
      <translation>squadra</translation>
    </message>
    <message>
      <source>hot or cold spot</source>
      <translation>zona calda o fredda</translation>
    </message>
    <message>
      <source>Gi* statistic</source>
      <translation>statistica Gi*</translation>
    </message>
    <message>
      <source>Gi* p-value</source>
      <translation>valore p di Gi*</translation>
    </message>
    <message>
      <source>Gi* corrected p-value</source>
      <translation>valore p corretto di Gi*</translation>
    </message>
    <message>
      <source>bridges in the neighbourhood</source>
      <translation>ponti nell'intorno</translation>
    </message>
    <message>
      <source>change in the expected level</source>
      <translation>variazione del livello atteso</translation>
    </message>
    <message>
      <source>earlier class</source>
      <translation>classe precedente</translation>
    </message>
    <message>
      <source>cause of the change</source>
      <translation>causa della variazione</translation>
    </message>
    <message>
      <source>Note on the PGA</source>
      <translation>Nota sulla PGA</translation>
    </message>
    <message>
      <source>Map of the soil</source>
      <translation>Mappa del sottosuolo</translation>
    </message>
    <message>
      <source>Map of the Vs30</source>
      <translation>Mappa della Vs30</translation>
    </message>
    <message>
      <source>Map of the landslides</source>
      <translation>Mappa delle frane</translation>
    </message>
    <message>
      <source>Map of the floods</source>
      <translation>Mappa delle alluvioni</translation>
    </message>
    <message>
      <source>Note on the site</source>
      <translation>Nota sul sito</translation>
    </message>
    <message>
      <source>Detour (km)</source>
      <translation>Deviazione (km)</translation>
    </message>
    <message>
      <source>People or places cut off</source>
      <translation>Persone o località isolate</translation>
    </message>
    <message>
      <source>Map of the roads</source>
      <translation>Mappa delle strade</translation>
    </message>
    <message>
      <source>Note on the detour</source>
      <translation>Nota sulla deviazione</translation>
    </message>
    <message>
      <source>Last inspection</source>
      <translation>Ultima ispezione</translation>
    </message>
    <message>
      <source>Number of inspections</source>
      <translation>Numero di ispezioni</translation>
    </message>
    <message>
      <source>History of the inspections</source>
      <translation>Storico delle ispezioni</translation>
    </message>
    <message>
      <source>Values from other sources</source>
      <translation>Valori da altre fonti</translation>
    </message>
    <message>
      <source>Deciding defect</source>
      <translation>Difetto determinante</translation>
    </message>
    <message>
      <source>History of the defects</source>
      <translation>Storico dei difetti</translation>
    </message>
    <message>
      <source>Inspectors, remarks and photographs</source>
      <translation>Ispettori, note e fotografie</translation>
    </message>
    <message>
      <source>History of the works</source>
      <translation>Storico dei lavori</translation>
    </message>
    <message>
      <source>Next inspection</source>
      <translation>Prossima ispezione</translation>
    </message>
    <message>
      <source>State of the next inspection</source>
      <translation>Stato della prossima ispezione</translation>
    </message>
    <message>
      <source>Months between inspections</source>
      <translation>Mesi tra le ispezioni</translation>
    </message>
    <message>
      <source>Next step</source>
      <translation>Passo successivo</translation>
    </message>
    <message>
      <source>Special inspection</source>
      <translation>Ispezione speciale</translation>
    </message>
    <message>
      <source>First planned action</source>
      <translation>Primo intervento previsto</translation>
    </message>
    <message>
      <source>Year of the first action</source>
      <translation>Anno del primo intervento</translation>
    </message>
    <message>
      <source>Cost of the planned works</source>
      <translation>Costo dei lavori previsti</translation>
    </message>
    <message>
      <source>Reason for the works, or for none</source>
      <translation>Motivo dei lavori, o della loro assenza</translation>
    </message>
    <message>
      <source>Status in the works programme</source>
      <translation>Stato nel programma dei lavori</translation>
    </message>
    <message>
      <source>Problems</source>
      <translation>Problemi</translation>
    </message>
    <message>
      <source>Operating rating (t)</source>
      <translation>Portata di esercizio (t)</translation>
    </message>
    <message>
      <source>Expected bridges: {level}</source>
      <translation>Ponti attesi: {level}</translation>
    </message>
    <message>
      <source>High bridges: lower limit (90%)</source>
      <translation>Ponti in classe Alta: limite inferiore (90%)</translation>
    </message>
    <message>
      <source>High bridges: upper limit (90%)</source>
      <translation>Ponti in classe Alta: limite superiore (90%)</translation>
    </message>
    <message>
      <source>Expected share: {level}</source>
      <translation>Quota attesa: {level}</translation>
    </message>
    <message>
      <source>Most probably: {level}</source>
      <translation>Classe più probabile: {level}</translation>
    </message>
    <message>
      <source>Bridges without a class</source>
      <translation>Ponti senza classe</translation>
    </message>
    <message>
      <source>Bridges with a recorded class</source>
      <translation>Ponti con classe registrata</translation>
    </message>
    <message>
      <source>Mean expected level</source>
      <translation>Livello atteso medio</translation>
    </message>
    <message>
      <source>Riskiest bridge</source>
      <translation>Ponte più a rischio</translation>
    </message>
    <message>
      <source>Class of the riskiest</source>
      <translation>Classe del più a rischio</translation>
    </message>
    <message>
      <source>Expected level of the riskiest</source>
      <translation>Livello atteso del più a rischio</translation>
    </message>
    <message>
      <source>From km</source>
      <translation>Dal km</translation>
    </message>
    <message>
      <source>To km</source>
      <translation>Al km</translation>
    </message>
    <message>
      <source>Rank</source>
      <translation>Priorità</translation>
    </message>
    <message>
      <source>Mean F1</source>
      <translation>F1 medio</translation>
    </message>
    <message>
      <source>Standard deviation of F1</source>
      <translation>Deviazione standard di F1</translation>
    </message>
    <message>
      <source>Hidden layers</source>
      <translation>Strati nascosti</translation>
    </message>
    <message>
      <source>Neurons</source>
      <translation>Neuroni</translation>
    </message>
    <message>
      <source>Activation</source>
      <translation>Attivazione</translation>
    </message>
    <message>
      <source>Solver</source>
      <translation>Ottimizzatore</translation>
    </message>
    <message>
      <source>Batch size</source>
      <translation>Dimensione del lotto</translation>
    </message>
    <message>
      <source>Learning rate</source>
      <translation>Tasso di apprendimento</translation>
    </message>
    <message>
      <source>L2 penalty</source>
      <translation>Penalità L2</translation>
    </message>
    <message>
      <source>Iterations</source>
      <translation>Iterazioni</translation>
    </message>
    <message>
      <source>Attribute</source>
      <translation>Attributo</translation>
    </message>
    <message>
      <source>Standard deviation of the drop</source>
      <translation>Deviazione standard del calo</translation>
    </message>
    <message>
      <source>Date</source>
      <translation>Data</translation>
    </message>
    <message>
      <source>Span number</source>
      <translation>Campata</translation>
    </message>
    <message>
      <source>Element</source>
      <translation>Elemento</translation>
    </message>
    <message>
      <source>Defect code</source>
      <translation>Codice difetto</translation>
    </message>
    <message>
      <source>Severity G</source>
      <translation>Gravità G</translation>
    </message>
    <message>
      <source>Extent K1</source>
      <translation>Estensione K1</translation>
    </message>
    <message>
      <source>Intensity K2</source>
      <translation>Intensità K2</translation>
    </message>
    <message>
      <source>Prejudices stability (PS)</source>
      <translation>Pregiudica la statica (PS)</translation>
    </message>
    <message>
      <source>Critical element</source>
      <translation>Elemento critico</translation>
    </message>
    <message>
      <source>State of the defect</source>
      <translation>Stato del difetto</translation>
    </message>
    <message>
      <source>Level of this defect</source>
      <translation>Livello di questo difetto</translation>
    </message>
    <message>
      <source>Index of the element</source>
      <translation>Indice dell'elemento</translation>
    </message>
    <message>
      <source>Cells not understood</source>
      <translation>Celle non riconosciute</translation>
    </message>
    <message>
      <source>Inspector</source>
      <translation>Ispettore</translation>
    </message>
    <message>
      <source>Remarks</source>
      <translation>Osservazioni</translation>
    </message>
    <message>
      <source>Photograph</source>
      <translation>Fotografia</translation>
    </message>
    <message>
      <source>Number</source>
      <translation>Numero</translation>
    </message>
    <message>
      <source>Table</source>
      <translation>Tabella</translation>
    </message>
    <message>
      <source>Problem</source>
      <translation>Problema</translation>
    </message>
    <message>
      <source>Detail</source>
      <translation>Dettaglio</translation>
    </message>
    <message>
      <source>Found in</source>
      <translation>Trovato in</translation>
    </message>
    <message>
      <source>Value</source>
      <translation>Valore</translation>
    </message>
    <message>
      <source>Meaning</source>
      <translation>Significato</translation>
    </message>
    <message>
      <source>Count</source>
      <translation>Numero</translation>
    </message>
    <message>
      <source>Suggestion</source>
      <translation>Suggerimento</translation>
    </message>
    <message>
      <source>Step</source>
      <translation>Passo</translation>
    </message>
    <message>
      <source>Inputs</source>
      <translation>Dati in ingresso</translation>
    </message>
    <message>
      <source>Result</source>
      <translation>Risultato</translation>
    </message>
    <message>
      <source>Source</source>
      <translation>Fonte</translation>
    </message>
    <message>
      <source>Forecast</source>
      <translation>Previsione</translation>
    </message>
    <message>
      <source>Classes</source>
      <translation>Classi</translation>
    </message>
    <message>
      <source>Reasons</source>
      <translation>Motivi</translation>
    </message>
    <message>
      <source>Visits</source>
      <translation>Visite</translation>
    </message>
    <message>
      <source>Works and outlook</source>
      <translation>Lavori e previsione</translation>
    </message>
    <message>
      <source>Other results</source>
      <translation>Altri risultati</translation>
    </message>
    <message>
      <source>Inspections</source>
      <translation>Ispezioni</translation>
    </message>
    <message>
      <source>`confidence` must be above 0 and at most 1, such as 0.8. It is {value}.</source>
      <translation>`confidence` deve essere maggiore di 0 e al massimo 1, ad esempio 0.8. Vale {value}.</translation>
    </message>
    <message>
      <source>Label '{label}'</source>
      <translation>Etichetta '{label}'</translation>
    </message>
    <message>
      <source>no position</source>
      <translation>senza posizione</translation>
    </message>
    <message>
      <source>position does not fit the coordinate system</source>
      <translation>posizione incompatibile con il sistema di riferimento</translation>
    </message>
    <message>
      <source>position in whole degrees</source>
      <translation>posizione in gradi interi</translation>
    </message>
    <message>
      <source>position shared with unrelated bridges</source>
      <translation>posizione condivisa con altri ponti non collegati</translation>
    </message>
    <message>
      <source>coordinates swapped</source>
      <translation>coordinate scambiate</translation>
    </message>
    <message>
      <source>The bridges' coordinates seem swapped: x = {x:.10g}, y = {y:.10g} is far from the map, and would be near it the other way round. Import the table again with X_FIELD and Y_FIELD exchanged, or run QGIS's 'Swap X and Y coordinates'.</source>
      <translation>Le coordinate dei ponti sembrano scambiate: x = {x:.10g}, y = {y:.10g} è lontano dalla mappa, e le sarebbe vicino invertendole. Importa di nuovo la tabella scambiando X_FIELD e Y_FIELD, oppure usa 'Scambia coordinate X e Y' di QGIS.</translation>
    </message>
    <message>
      <source>Hotspots need at least 3 bridges with coordinates and a score, and scores that differ. INPUT has {count} such bridges.</source>
      <translation>Per le zone critiche servono almeno 3 ponti con coordinate e punteggio, e punteggi diversi tra loro. Ponti di INPUT con entrambi: {count}.</translation>
    </message>
    <message>
      <source>Every neighbourhood holds all the bridges. Lower NEIGHBOURS or DISTANCE.</source>
      <translation>Ogni vicinato comprende tutti i ponti. Riduci NEIGHBOURS o DISTANCE.</translation>
    </message>
    <message>
      <source>No bridge has a neighbour. Raise DISTANCE, which is in metres.</source>
      <translation>Nessun ponte ha un vicino. Aumenta DISTANCE, che è in metri.</translation>
    </message>
    <message>
      <source>ROADS has no lines, or lines that lie outside its CRS. Check the layer.</source>
      <translation>ROADS non contiene linee, o ne contiene fuori dal suo SR. Controlla il layer.</translation>
    </message>
    <message>
      <source>majority class</source>
      <translation>classe più comune</translation>
    </message>
    <message>
      <source>built-in model</source>
      <translation>modello integrato</translation>
    </message>
    <message>
      <source>random forest</source>
      <translation>foresta casuale</translation>
    </message>
    <message>
      <source>published optimum</source>
      <translation>ottimo pubblicato</translation>
    </message>
    <message>
      <source>The random forest and the published optimum were left out, because they need scikit-learn.</source>
      <translation>La foresta casuale e l'ottimo pubblicato sono stati omessi, perché richiedono scikit-learn.</translation>
    </message>
    <message>
      <source>The labels in '{field}' run against the Guidelines' tables: the riskier a bridge, the lower its label.</source>
      <translation>Le etichette in '{field}' vanno al contrario delle tabelle delle Linee guida: più un ponte è a rischio, più bassa è la sua etichetta.</translation>
    </message>
    <message>
      <source>Numbers are read with 1 as Low and 5 as High. If yours start from the worst, write the classes as words, or explain the numbers in a lookup table under recorded_class.</source>
      <translation>I numeri sono letti con 1 come Bassa e 5 come Alta. Se i tuoi partono dalla classe peggiore, scrivi le classi a parole, oppure spiega i numeri in una tabella dei termini sotto recorded_class.</translation>
    </message>
    <message>
      <source>a newer finding supersedes the recorded class</source>
      <translation>un rilievo più recente supera la classe registrata</translation>
    </message>
    <message>
      <source>Too few usable labels in '{field}': {count}. Label more bridges (training needs {fewest}), and see that they have a PGA and a span, scheme or material.</source>
      <translation>Troppo poche etichette utilizzabili in '{field}': {count}. Etichetta altri ponti (per l'addestramento ne servono {fewest}) e verifica che abbiano la PGA e luce, schema o materiale.</translation>
    </message>
    <message>
      <source>Labelled rows that repeat a bridge, by its code or by its attributes and position: {count}. Each bridge counts once.</source>
      <translation>Righe etichettate che ripetono un ponte, per codice o per attributi e posizione: {count}. Ogni ponte conta una volta sola.</translation>
    </message>
    <message>
      <source>Bridges whose rows have different labels: {count}. The highest label was used.</source>
      <translation>Ponti le cui righe hanno etichette diverse: {count}. È stata usata la più alta.</translation>
    </message>
    <message>
      <source>Every label in '{field}' is {name}. Training needs bridges of at least two classes.</source>
      <translation>Tutte le etichette in '{field}' sono {name}. Per l'addestramento servono ponti di almeno due classi.</translation>
    </message>
    <message>
      <source>GROUP divides the labelled bridges into fewer than three groups ({count}). Choose a field with more distinct values.</source>
      <translation>GROUP divide i ponti etichettati in meno di tre gruppi ({count}). Scegli un campo con più valori distinti.</translation>
    </message>
    <message>
      <source>Labelled bridges left out: {count} ({reason}).</source>
      <translation>Ponti etichettati esclusi: {count} ({reason}).</translation>
    </message>
    <message>
      <source>Labelled bridges with no group, kept together as one group: {count}.</source>
      <translation>Ponti etichettati senza gruppo, tenuti insieme in un unico gruppo: {count}.</translation>
    </message>
    <message>
      <source>The extra field '{field}' is empty for every labelled bridge.</source>
      <translation>Il campo aggiuntivo '{field}' è vuoto per tutti i ponti etichettati.</translation>
    </message>
    <message>
      <source>The extra field '{field}' repeats the label or comes from an inspection, so the scores would be overestimated. Remove it from the extra fields.</source>
      <translation>Il campo aggiuntivo '{field}' ripete l'etichetta o proviene da un'ispezione, quindi i risultati sarebbero sovrastimati. Toglilo dai campi aggiuntivi.</translation>
    </message>
    <message>
      <source>estimated risk</source>
      <translation>rischio stimato</translation>
    </message>
    <message>
      <source>training</source>
      <translation>addestramento</translation>
    </message>
    <message>
      <source>Loss</source>
      <translation>Perdita</translation>
    </message>
    <message>
      <source>No attribute of the labelled bridges could be read. Map the fields.</source>
      <translation>Non è stato possibile leggere alcun attributo dei ponti etichettati. Associa i campi.</translation>
    </message>
    <message>
      <source>Estimated time, if no network stops early: {time}.</source>
      <translation>Tempo stimato, se nessuna rete si ferma prima: {time}.</translation>
    </message>
    <message>
      <source>Labels skipped as not understood: {count} ({values}).</source>
      <translation>Etichette saltate perché non comprese: {count} ({values}).</translation>
    </message>
    <message>
      <source>The label '{field}' is being taken for '{taken}', but its header suggests '{suggested}'. Set RISK to what the label is.</source>
      <translation>L'etichetta '{field}' viene intesa come '{taken}', ma la sua intestazione fa pensare a '{suggested}'. Scegli la voce giusta in RISK.</translation>
    </message>
    <message>
      <source>Labels skipped because they name several classes: {count}.</source>
      <translation>Etichette saltate perché indicano più classi: {count}.</translation>
    </message>
    <message>
      <source>The labels in '{field}' are not understood: {values}. Use L to H, 1 to 5 or words such as Medio-Alta, or explain them in a lookup table. Leave the label empty for a bridge that has none.</source>
      <translation>Le etichette in '{field}' non sono state comprese: {values}. Usa da L a H, da 1 a 5 o parole come Medio-Alta, oppure spiegale in una tabella dei termini. Lascia vuota l'etichetta dei ponti che non ne hanno una.</translation>
    </message>
    <message>
      <source>The model estimates '{risk}', and is being scored on another label.</source>
      <translation>Il modello stima '{risk}', ma viene valutato su un'altra etichetta.</translation>
    </message>
    <message>
      <source>This model cannot estimate '{risk}'. Train one on these labels, with that RISK.</source>
      <translation>Questo modello non può stimare '{risk}'. Addestrane uno su queste etichette, con quella voce in RISK.</translation>
    </message>
    <message>
      <source>The field '{field}' is already read as an attribute or a label. Remove it from the extra fields.</source>
      <translation>Il campo '{field}' è già letto come attributo o come etichetta. Toglilo dai campi aggiuntivi.</translation>
    </message>
    <message>
      <source>The extra field '{field}' has {count} different values. Choose a field of numbers, or one with 2 to {most} categories.</source>
      <translation>Il campo aggiuntivo '{field}' ha {count} valori diversi. Scegli un campo numerico, o uno che abbia da 2 a {most} categorie.</translation>
    </message>
    <message>
      <source>automatic</source>
      <translation>automatico</translation>
    </message>
    <message>
      <source>guided</source>
      <translation>guidato</translation>
    </message>
    <message>
      <source>direct</source>
      <translation>diretto</translation>
    </message>
    <message>
      <source>two-stage</source>
      <translation>a due stadi</translation>
    </message>
    <message>
      <source>published</source>
      <translation>pubblicato</translation>
    </message>
    <message>
      <source>the better of guided and direct</source>
      <translation>il migliore tra guidato e diretto</translation>
    </message>
    <message>
      <source>adapts the built-in model, through the tables</source>
      <translation>adatta il modello integrato, tramite le tabelle</translation>
    </message>
    <message>
      <source>from your labels alone</source>
      <translation>solo dalle tue etichette</translation>
    </message>
    <message>
      <source>high or low first, then the five classes</source>
      <translation>prima alta o bassa, poi le cinque classi</translation>
    </message>
    <message>
      <source>the published network</source>
      <translation>la rete pubblicata</translation>
    </message>
    <message>
      <source>Auto chose {method}. In cross-validation on the training bridges the log loss was {guided} for guided and {direct} for direct. Lower is better, and guided is kept unless direct is clearly ahead.</source>
      <translation>È stato scelto il metodo {method}. Nella validazione incrociata sui ponti di addestramento la log loss è stata {guided} per il guidato e {direct} per il diretto. Più è bassa meglio è, e si tiene il guidato a meno che il diretto sia nettamente migliore.</translation>
    </message>
    <message>
      <source>Auto chose direct, because the Guidelines' tables do not give this label.</source>
      <translation>È stato scelto il metodo diretto, perché le tabelle delle Linee guida non danno questa etichetta.</translation>
    </message>
    <message>
      <source>The method {name} takes no extra fields. Use direct.</source>
      <translation>Il metodo {name} non accetta campi aggiuntivi. Usa il metodo diretto.</translation>
    </message>
    <message>
      <source>The guided method follows the Guidelines' tables, and there are none for '{risk}'. Use direct.</source>
      <translation>Il metodo guidato segue le tabelle delle Linee guida, e per '{risk}' non ce ne sono. Usa il metodo diretto.</translation>
    </message>
    <message>
      <source>TABLES applies only to a risk that it defines, with METHOD guided or auto. METHOD is '{method}' and RISK is '{risk}'.</source>
      <translation>TABLES vale solo per un rischio che definisce, con METHOD guided o auto. METHOD è '{method}' e RISK è '{risk}'.</translation>
    </message>
    <message>
      <source>{parameter}: '{value}' is not one of {names}.</source>
      <translation>{parameter}: '{value}' non è uno tra {names}.</translation>
    </message>
    <message>
      <source>{value} is not a possible value of {name}.</source>
      <translation>{value} non è un valore possibile di {name}.</translation>
    </message>
    <message>
      <source>test_share must be between 0 and 0.5, but is {value}.</source>
      <translation>test_share deve essere tra 0 e 0,5, ma vale {value}.</translation>
    </message>
    <message>
      <source>Training diverged. Lower the learning rate.</source>
      <translation>L'addestramento diverge. Riduci il tasso di apprendimento.</translation>
    </message>
    <message>
      <source>Halving: the best within the time limit</source>
      <translation>A eliminazione: la migliore entro il tempo limite</translation>
    </message>
    <message>
      <source>Exhaustive: every point of the grid</source>
      <translation>Esaustiva: ogni punto della griglia</translation>
    </message>
    <message>
      <source>The grid has {count} networks, which is too many. Narrow it.</source>
      <translation>La griglia ha {count} reti, che sono troppe. Restringila.</translation>
    </message>
    <message>
      <source>{name}: '{text}' is not understood. Write values and ranges, such as 1-3, 6 or 0-1 by 0.1, with a point for decimals.</source>
      <translation>{name}: '{text}' non è stato compreso. Scrivi valori e intervalli, come 1-3, 6 oppure 0-1 by 0.1, con il punto per i decimali.</translation>
    </message>
    <message>
      <source>The grid is empty: give at least one value of {name}.</source>
      <translation>La griglia è vuota: indica almeno un valore di {name}.</translation>
    </message>
    <message>
      <source>Scoring by repeated cross-validation.</source>
      <translation>Valutazione con validazione incrociata ripetuta.</translation>
    </message>
    <message>
      <source>The binary head trained alone for {first} epochs. Epoch {kept} had the best validation macro F1 and was kept; for single-stage training it was epoch {single}.</source>
      <translation>L'uscita binaria è stata addestrata da sola per {first} epoche. L'epoca {kept} ha avuto il miglior F1 macro di validazione ed è stata tenuta; con l'addestramento a una fase è stata l'epoca {single}.</translation>
    </message>
    <message>
      <source>single-stage</source>
      <translation>a una fase</translation>
    </message>
    <message>
      <source>Validation macro F1</source>
      <translation>F1 macro di validazione</translation>
    </message>
    <message>
      <source>Add inspections</source>
      <translation>Aggiungi le ispezioni</translation>
    </message>
    <message>
      <source>Merges your tables of inspections into the census, by each bridge's code. Then classify the result.</source>
      <translation>Unisce le tue tabelle di ispezioni al censimento, in base al codice di ogni ponte. Poi classifica il risultato.</translation>
    </message>
    <message>
      <source>Each table needs a column of codes and one of dates. For each fact and recorded class the newest value wins, and a blank erases nothing. Dates are read day first, unless the column shows otherwise. The same table twice changes nothing.</source>
      <translation>Ogni tabella deve avere una colonna di codici e una di date. Per ogni dato e classe registrata vale il valore più recente, e una cella vuota non cancella nulla. Le date sono lette con il giorno per primo, salvo che la colonna mostri il contrario. La stessa tabella due volte non cambia nulla.</translation>
    </message>
    <message>
      <source>A table may also be a Level 1 sheet, with a row for each defect: span, element, defect, G, K1, K2, PS and critical. Its worst defect, named in max_defect, gives a proposed defect level, by a rule that was recalled and not checked against the decree. What the sheet leaves open gives a range. The engineer's own level wins.</source>
      <translation>Una tabella può anche essere una scheda di Livello 1, con una riga per difetto: campata, elemento, difetto, G, K1, K2, PS ed elemento critico. Il difetto peggiore, indicato in max_defect, dà un livello di difettosità proposto, con una regola ricostruita a memoria e non verificata sul decreto. Ciò che la scheda lascia aperto dà un intervallo. Prevale il livello assegnato dal tecnico.</translation>
    </message>
    <message>
      <source>A row with a date and an action, such as repair or replace, records finished works. Their effects hold until a later inspection, and works_log lists them. They do not count as an inspection.</source>
      <translation>Una riga con una data e un intervento, come riparazione o sostituzione, registra lavori conclusi. I loro effetti valgono fino a un'ispezione successiva, e works_log li elenca. Non contano come ispezione.</translation>
    </message>
    <message>
      <source>insp_date is the last inspection, insp_count their number, insp_log their history and insp_other the values from other sources. The merged values have fields of their own, such as defect_level, and the census's fields are kept. Every row that could not be used is listed among the problems.</source>
      <translation>insp_date è l'ultima ispezione, insp_count il loro numero, insp_log il loro storico e insp_other i valori da altre fonti. I valori uniti hanno campi propri, come defect_level, e i campi del censimento sono conservati. Ogni riga non utilizzabile è elencata tra i problemi.</translation>
    </message>
    <message>
      <source>Bridges with an inspection</source>
      <translation>Ponti con un'ispezione</translation>
    </message>
    <message>
      <source>Rows of inspections used</source>
      <translation>Righe di ispezioni usate</translation>
    </message>
    <message>
      <source>Problems listed</source>
      <translation>Problemi elencati</translation>
    </message>
    <message>
      <source>Spreadsheets, CSV files, layers or a field kit's table, in any order.</source>
      <translation>Fogli di calcolo, file CSV, layer o la tabella di un kit di campo, in qualsiasi ordine.</translation>
    </message>
    <message>
      <source>Later inspections are listed as problems, and not used.</source>
      <translation>Le ispezioni successive sono elencate tra i problemi e non sono usate.</translation>
    </message>
    <message>
      <source>For headers that are not recognised, as in: Rif=code; Giorno=date; Esito=defect_level; Note=ignore.</source>
      <translation>Per le intestazioni non riconosciute, come in: Rif=code; Giorno=date; Esito=defect_level; Note=ignore.</translation>
    </message>
    <message>
      <source>For finished works: the table given to 'Plan works'.</source>
      <translation>Per i lavori conclusi: la tabella data a 'Programma i lavori'.</translation>
    </message>
    <message>
      <source>Every input feature, with the merged fields.</source>
      <translation>Ogni elemento in ingresso, con i campi uniti.</translation>
    </message>
    <message>
      <source>Each row of the tables that was not used in full, and why.</source>
      <translation>Ogni riga delle tabelle che non è stata usata per intero, e perché.</translation>
    </message>
    <message>
      <source>Every defect of every visit, with its level and its element's index.</source>
      <translation>Tutti i difetti di tutte le visite, con il livello e l'indice dell'elemento.</translation>
    </message>
    <message>
      <source>What was read, and what was estimated beside what was found.</source>
      <translation>Che cosa è stato letto, e le stime accanto a ciò che è stato rilevato.</translation>
    </message>
    <message>
      <source>Rows of inspections used: {used} of {rows}. Bridges with an inspection: {bridges}.</source>
      <translation>Righe di ispezioni usate: {used} su {rows}. Ponti con un'ispezione: {bridges}.</translation>
    </message>
    <message>
      <source>The inspectors, remarks and photographs are too long for a shapefile, and are left out. Save as a GeoPackage to keep them.</source>
      <translation>Ispettori, note e fotografie sono troppo lunghi per uno shapefile e vengono omessi. Salva come GeoPackage per conservarli.</translation>
    </message>
    <message>
      <source>Sheets of defects: {count}. The rule of their proposed levels: {source}.</source>
      <translation>Schede dei difetti: {count}. Regola dei livelli proposti: {source}.</translation>
    </message>
    <message>
      <source>A spreadsheet's cell cannot hold one bridge's defects. Save as a GeoPackage.</source>
      <translation>La cella di un foglio di calcolo non può contenere i difetti di un ponte. Salva come GeoPackage.</translation>
    </message>
    <message>
      <source>A shapefile cannot hold so many inspections. Save as a GeoPackage.</source>
      <translation>Uno shapefile non può contenere così tante ispezioni. Salva come GeoPackage.</translation>
    </message>
    <message>
      <source>Tables of inspections</source>
      <translation>Tabelle delle ispezioni</translation>
    </message>
    <message>
      <source>Bridges with their inspections</source>
      <translation>Ponti con le loro ispezioni</translation>
    </message>
    <message>
      <source>Defects</source>
      <translation>Difetti</translation>
    </message>
    <message>
      <source>Inspections are matched by code. Choose its field in CODE.</source>
      <translation>Le ispezioni sono abbinate per codice. Scegline il campo in CODE.</translation>
    </message>
    <message>
      <source>Finished works: {count}.</source>
      <translation>Lavori conclusi: {count}.</translation>
    </message>
    <message>
      <source>Columns of the inspections</source>
      <translation>Colonne delle ispezioni</translation>
    </message>
    <message>
      <source>Your own actions</source>
      <translation>Interventi personalizzati</translation>
    </message>
    <message>
      <source>Add PGA</source>
      <translation>Aggiungi la PGA</translation>
    </message>
    <message>
      <source>Gives each bridge its peak ground acceleration, in g, from a hazard map.</source>
      <translation>Assegna a ogni ponte l'accelerazione di picco al suolo, in g, da una mappa di pericolosità.</translation>
    </message>
    <message>
      <source>A raster gives the value of the bridge's cell. A grid of points gives the mean of the four nodes around the bridge, weighted by inverse distance. Italy's national grid is read as the ministry or INGV publishes it, and gives the islands their constants.</source>
      <translation>Un raster dà il valore della cella del ponte. Un reticolo di punti dà la media dei quattro nodi attorno al ponte, pesata con l'inverso della distanza. Il reticolo nazionale è letto come lo pubblicano il ministero o l'INGV, e assegna alle isole le loro costanti.</translation>
    </message>
    <message>
      <source>A bridge off the map gets no value, or the one that you give. A position in whole degrees, swapped, or shared with unrelated bridges gets none. pga_note says why.</source>
      <translation>Un ponte fuori dalla mappa non riceve alcun valore, oppure quello che indichi. Una posizione in gradi interi, scambiata o condivisa con altri ponti non ne riceve. pga_note dice perché.</translation>
    </message>
    <message>
      <source>Bridges with a PGA</source>
      <translation>Ponti con la PGA</translation>
    </message>
    <message>
      <source>Bridges without a PGA</source>
      <translation>Ponti senza la PGA</translation>
    </message>
    <message>
      <source>PGA on rock for 475 years: a raster, a grid of points, or a table of nodes with coordinates. Empty: the map saved in the Bridge Risk menu, which only fills gaps.</source>
      <translation>PGA su roccia per 475 anni: un raster, un reticolo di punti o una tabella di nodi con coordinate. Vuoto: la mappa salvata nel menu Bridge Risk, che riempie solo i vuoti.</translation>
    </message>
    <message>
      <source>Fill in only the bridges that have no PGA yet.</source>
      <translation>Completa solo i ponti che non hanno ancora la PGA.</translation>
    </message>
    <message>
      <source>In g. Empty: those bridges get no PGA.</source>
      <translation>In g. Vuoto: quei ponti restano senza PGA.</translation>
    </message>
    <message>
      <source>The grid's field, or the number of the raster's band. Empty: found by its header.</source>
      <translation>Il campo del reticolo, o il numero della banda del raster. Se vuoto, è riconosciuto dall'intestazione.</translation>
    </message>
    <message>
      <source>Empty: the layer's own. For a table, WGS 84 degrees, or ED50 for the ministry's grid.</source>
      <translation>Se vuoto, quello del layer. Per una tabella, WGS 84 in gradi, o ED50 per il reticolo del ministero.</translation>
    </message>
    <message>
      <source>Every input feature, with pga and pga_note.</source>
      <translation>Tutti gli elementi in ingresso, con pga e pga_note.</translation>
    </message>
    <message>
      <source>The bridges have no PGA field. Choose a hazard map in HAZARD, or once for all in the Bridge Risk menu.</source>
      <translation>I ponti non hanno un campo PGA. Scegli una mappa di pericolosità in HAZARD, o una volta per tutte nel menu Bridge Risk.</translation>
    </message>
    <message>
      <source>not covered by the hazard map: the value that you gave</source>
      <translation>non coperto dalla mappa di pericolosità: vale il valore indicato</translation>
    </message>
    <message>
      <source>{count} bridges have a PGA.</source>
      <translation>Ponti con la PGA: {count}.</translation>
    </message>
    <message>
      <source>The new PGA takes the place of '{field}'. To fill only gaps, set KEEP_EXISTING.</source>
      <translation>La nuova PGA prende il posto di '{field}'. Per completare solo i vuoti, imposta KEEP_EXISTING.</translation>
    </message>
    <message>
      <source>Hazard map</source>
      <translation>Mappa di pericolosità</translation>
    </message>
    <message>
      <source>Keep the PGA that bridges already have</source>
      <translation>Mantieni la PGA che i ponti hanno già</translation>
    </message>
    <message>
      <source>Bridges with PGA</source>
      <translation>Ponti con PGA</translation>
    </message>
    <message>
      <source>No hazard map is used, so the bridges keep the PGA that they have.</source>
      <translation>Non si usa alcuna mappa di pericolosità, quindi i ponti mantengono la PGA che hanno.</translation>
    </message>
    <message>
      <source>kept from the input</source>
      <translation>mantenuta dai dati di ingresso</translation>
    </message>
    <message>
      <source>PGA for bridges off the map</source>
      <translation>PGA per i ponti fuori dalla mappa</translation>
    </message>
    <message>
      <source>Field or band with the PGA</source>
      <translation>Campo o banda con la PGA</translation>
    </message>
    <message>
      <source>Coordinate system of the hazard map</source>
      <translation>Sistema di riferimento della mappa di pericolosità</translation>
    </message>
    <message>
      <source>Add soil, landslides and floods</source>
      <translation>Aggiungi sottosuolo, frane e alluvioni</translation>
    </message>
    <message>
      <source>Reads each bridge's soil, and the landslides and floods near it, from maps.</source>
      <translation>Ricava dalle mappe il sottosuolo di ogni ponte, e le frane e le aree allagabili vicine.</translation>
    </message>
    <message>
      <source>Polygons with categories A to E give soil. A raster gives vs30, which 'Classify bridges' takes as evidence of the soil, and not as a fact.</source>
      <translation>I poligoni con categorie da A a E danno il sottosuolo. Un raster dà la Vs30, che 'Classifica i ponti' usa come indizio del sottosuolo, non come dato certo.</translation>
    </message>
    <message>
      <source>near_slide and in_flood call for a special inspection, and give no class. Outside the area that a map covers they are empty: unknown, not safe.</source>
      <translation>near_slide e in_flood richiedono un'ispezione speciale e non danno una classe. Fuori dall'area coperta da una mappa restano vuoti: ignoto, non sicuro.</translation>
    </message>
    <message>
      <source>A value that you have already given always wins. Each new value names its map.</source>
      <translation>Un valore che hai già indicato prevale sempre. Ogni nuovo valore riporta la sua mappa.</translation>
    </message>
    <message>
      <source>Bridges on the soil map</source>
      <translation>Ponti sulla mappa del sottosuolo</translation>
    </message>
    <message>
      <source>Bridges near a mapped landslide</source>
      <translation>Ponti vicini a una frana mappata</translation>
    </message>
    <message>
      <source>Bridges in a mapped flood area</source>
      <translation>Ponti in un'area allagabile mappata</translation>
    </message>
    <message>
      <source>Polygons with a category from A to E, or a raster of Vs30 in m/s.</source>
      <translation>Poligoni con una categoria da A a E, o un raster di Vs30 in m/s.</translation>
    </message>
    <message>
      <source>Polygons, or a raster with values above zero where there is a hazard.</source>
      <translation>Poligoni, o un raster con valori maggiori di zero dove c'è pericolo.</translation>
    </message>
    <message>
      <source>On the ground, from the bridge's point, line or outline.</source>
      <translation>Sul terreno, dal punto, dalla linea o dal contorno del ponte.</translation>
    </message>
    <message>
      <source>Empty: found by its header.</source>
      <translation>Se vuoto, è riconosciuto dall'intestazione.</translation>
    </message>
    <message>
      <source>Polygons of a class such as 'none', 'P0' or 0 flag no bridge. Empty: found by its header.</source>
      <translation>I poligoni di una classe come 'nulla', 'P0' o 0 non segnalano alcun ponte. Vuoto: trovato dall'intestazione.</translation>
    </message>
    <message>
      <source>The region that the landslide and flood polygons were surveyed in. Empty: the outline around each map's polygons.</source>
      <translation>La regione in cui sono stati rilevati i poligoni di frane e alluvioni. Vuoto: il contorno attorno ai poligoni di ciascuna mappa.</translation>
    </message>
    <message>
      <source>Unknown</source>
      <translation>Ignoto</translation>
    </message>
    <message>
      <source>Soil map</source>
      <translation>Mappa del sottosuolo</translation>
    </message>
    <message>
      <source>Landslides</source>
      <translation>Frane</translation>
    </message>
    <message>
      <source>Flood areas</source>
      <translation>Aree allagabili</translation>
    </message>
    <message>
      <source>Distance that counts as near (m)</source>
      <translation>Distanza considerata vicina (m)</translation>
    </message>
    <message>
      <source>Bridges with their site</source>
      <translation>Ponti con i dati del sito</translation>
    </message>
    <message>
      <source>No map of the site was given, so nothing is added.</source>
      <translation>Non è stata indicata alcuna mappa del sito, quindi non si aggiunge nulla.</translation>
    </message>
    <message>
      <source>Field with the soil category</source>
      <translation>Campo con la categoria di sottosuolo</translation>
    </message>
    <message>
      <source>Field with the landslide class</source>
      <translation>Campo con la classe di pericolosità da frana</translation>
    </message>
    <message>
      <source>Field with the flood class</source>
      <translation>Campo con la classe di pericolosità idraulica</translation>
    </message>
    <message>
      <source>Area that the maps cover</source>
      <translation>Area coperta dalle mappe</translation>
    </message>
    <message>
      <source>1 Classify and plan</source>
      <translation>1 Classifica e pianifica</translation>
    </message>
    <message>
      <source>2 Prepare data</source>
      <translation>2 Prepara i dati</translation>
    </message>
    <message>
      <source>3 Maps and printouts</source>
      <translation>3 Mappe e documenti</translation>
    </message>
    <message>
      <source>4 Train and evaluate</source>
      <translation>4 Addestra e valuta</translation>
    </message>
    <message>
      <source>5 Ready models</source>
      <translation>5 Modelli pronti</translation>
    </message>
    <message>
      <source>6 Research</source>
      <translation>6 Ricerca</translation>
    </message>
    <message>
      <source>Cancelled. Every output is as it was before the run.</source>
      <translation>Annullato. Ogni risultato è rimasto com'era prima dell'esecuzione.</translation>
    </message>
    <message>
      <source>Print bridge sheets</source>
      <translation>Stampa le schede dei ponti</translation>
    </message>
    <message>
      <source>Prints an A4 sheet for each bridge, to file or to take on site.</source>
      <translation>Stampa una scheda A4 per ogni ponte, da archiviare o da portare in sopralluogo.</translation>
    </message>
    <message>
      <source>A sheet gives the bridge's place, data, classes with their probabilities, its inspections, its last defects and photographs, and what to find out, with a place to sign. What does not fit runs on to another page. One file holds at most 2,000 bridges.</source>
      <translation>La scheda riporta posizione, dati, classi con le probabilità, ispezioni, ultimi difetti e fotografie del ponte e che cosa accertare, con lo spazio per la firma. Ciò che non entra prosegue su un'altra pagina. Un file contiene al massimo 2.000 ponti.</translation>
    </message>
    <message>
      <source>Bridges printed</source>
      <translation>Ponti stampati</translation>
    </message>
    <message>
      <source>Pages</source>
      <translation>Pagine</translation>
    </message>
    <message>
      <source>Your own fields to print under the name. Empty: the road and the kilometre.</source>
      <translation>I propri campi da stampare sotto il nome. Vuoto: la strada e il chilometro.</translation>
    </message>
    <message>
      <source>Each step of the tables, usually on a second page. The tables' numbers are ours, not the decree's.</source>
      <translation>Ogni passo delle tabelle, di solito su una seconda pagina. La numerazione delle tabelle è nostra, non del decreto.</translation>
    </message>
    <message>
      <source>A PDF.</source>
      <translation>Un PDF.</translation>
    </message>
    <message>
      <source>Bridges whose result this model and these data do not give, printed without their calculation: {count}. Choose the model that classified them as MODEL, or classify them again.</source>
      <translation>Ponti il cui risultato non corrisponde a questo modello e a questi dati, stampati senza il calcolo: {count}. Scegliere in MODEL il modello che li ha classificati, o classificarli di nuovo.</translation>
    </message>
    <message>
      <source>{count} bridges are more than the limit of {limit} sheets in one file. Select some and tick 'Selected features only', or give a plan with a budget.</source>
      <translation>{count} ponti superano il limite di {limit} schede per file. Selezionarne alcuni e spuntare 'Solo elementi selezionati', o usare un piano con un budget.</translation>
    </message>
    <message>
      <source>Fields to print</source>
      <translation>Campi da stampare</translation>
    </message>
    <message>
      <source>Print the calculation</source>
      <translation>Stampa il calcolo</translation>
    </message>
    <message>
      <source>Bridge sheets</source>
      <translation>Schede dei ponti</translation>
    </message>
    <message>
      <source>Check an inventory</source>
      <translation>Controlla un inventario</translation>
    </message>
    <message>
      <source>Shows how your fields and values are understood, and what is missing or wrong, before you classify.</source>
      <translation>Mostra come vengono interpretati campi e valori, e che cosa manca o è errato, prima di classificare.</translation>
    </message>
    <message>
      <source>The checked layer holds each attribute under its standard name and in its standard unit, with each bridge's problems. The report shows completeness, duplicates and bad positions.</source>
      <translation>Il layer controllato contiene ogni attributo con il nome e l'unità standard, e i problemi di ogni ponte. Il rapporto mostra completezza, duplicati e posizioni errate.</translation>
    </message>
    <message>
      <source>Unknown words are listed with a suggestion. Fill in the column means, and give that table to any tool as LOOKUP.</source>
      <translation>I termini sconosciuti sono elencati con un suggerimento. Compila la colonna means e passa la tabella a qualsiasi strumento come LOOKUP.</translation>
    </message>
    <message>
      <source>The setup keeps how the inventory was read, with all that you have set here. Give it to any tool as SETUP, also with next year's file.</source>
      <translation>La configurazione conserva il modo in cui l'inventario è stato letto, con tutto ciò che hai impostato qui. Passala a qualsiasi strumento come SETUP, anche con il file dell'anno prossimo.</translation>
    </message>
    <message>
      <source>Bridges that can be classified</source>
      <translation>Ponti classificabili</translation>
    </message>
    <message>
      <source>Values not understood</source>
      <translation>Valori non compresi</translation>
    </message>
    <message>
      <source>The attributes as understood, and the problems.</source>
      <translation>Gli attributi come sono stati interpretati, e i problemi.</translation>
    </message>
    <message>
      <source>Each value that was not understood, with its count and a suggestion.</source>
      <translation>Ogni valore non compreso, con il conteggio e un suggerimento.</translation>
    </message>
    <message>
      <source>Completeness, duplicates and bad positions.</source>
      <translation>Completezza, duplicati e posizioni errate.</translation>
    </message>
    <message>
      <source>How the inventory was read, for any tool to take as SETUP.</source>
      <translation>Come è stato letto l'inventario, da passare a qualsiasi strumento come SETUP.</translation>
    </message>
    <message>
      <source>{ready} of {count} bridges can be classified as they are.</source>
      <translation>Ponti classificabili così come sono: {ready} su {count}.</translation>
    </message>
    <message>
      <source>There are no bridges to check. Choose an INPUT that has rows.</source>
      <translation>Non ci sono ponti da controllare. Scegli in INPUT un layer che abbia delle righe.</translation>
    </message>
    <message>
      <source>Checked bridges</source>
      <translation>Ponti controllati</translation>
    </message>
    <message>
      <source>Unrecognised values</source>
      <translation>Valori non riconosciuti</translation>
    </message>
    <message>
      <source>Saved setup</source>
      <translation>Configurazione salvata</translation>
    </message>
    <message>
      <source>Classify bridges</source>
      <translation>Classifica i ponti</translation>
    </message>
    <message>
      <source>Gives each bridge its seismic or structural risk class, from L to H, with the probability of each class.</source>
      <translation>Assegna a ogni ponte la classe di rischio sismico o strutturale, da Bassa ad Alta, con la probabilità di ogni classe.</translation>
    </message>
    <message>
      <source>Landslide, hydraulic and overall classes are shown where you have recorded them, or computed from your own rulebook. The highest of the classes lets one plan rank by the chance that any is High; it is not the overall class. The map shows it if you ask for it, and otherwise the first class.</source>
      <translation>Le classi frane, idraulica e complessiva sono mostrate dove le hai registrate, oppure calcolate dalle tue regole. La più alta delle classi permette a un solo piano di ordinare i ponti per la probabilità che almeno una sia Alta; non è la classe complessiva. La mappa mostra questa se la richiedi, altrimenti la prima classe.</translation>
    </message>
    <message>
      <source>Fields are found by their headers, and the log shows every match. To choose a field, a constant or an expression yourself, open Advanced.</source>
      <translation>I campi sono riconosciuti dalle intestazioni, e il log mostra ogni associazione. Per scegliere tu un campo, una costante o un'espressione, apri i parametri avanzati.</translation>
    </message>
    <message>
      <source>A missing or unreadable value is averaged over and named in the notes. A bridge with none of span, span count, scheme and material keeps its row and gets no class, and the seismic class also needs a PGA. A class that you have recorded wins over the estimate, and is marked if the bridge's own facts make it impossible.</source>
      <translation>Un valore mancante o illeggibile viene mediato e indicato nelle note. Un ponte privo di luce, numero di campate, schema e materiale conserva la sua riga e resta senza classe; per la classe sismica serve anche la PGA. Una classe che hai registrato prevale sulla stima, ed è segnalata se i dati del ponte la rendono impossibile.</translation>
    </message>
    <message>
      <source>If a newer finding or a scenario rules a recorded class out, the class is computed again and cer_audit says superseded.</source>
      <translation>Se un esito più recente o uno scenario esclude una classe registrata, la classe viene ricalcolata e cer_audit riporta superseded.</translation>
    </message>
    <message>
      <source>Bridges with a class</source>
      <translation>Ponti con una classe</translation>
    </message>
    <message>
      <source>Empty: each class's own, such as cer in cer_class. With several classes it goes before theirs. For a shapefile, at most three characters.</source>
      <translation>Vuoto: quello di ogni classe, come cer in cer_class. Con più classi precede il loro. Per uno shapefile, al massimo tre caratteri.</translation>
    </message>
    <message>
      <source>cer_upper is the lowest class that the bridge stays within with this probability.</source>
      <translation>cer_upper è la classe più bassa che il ponte non supera con questa probabilità.</translation>
    </message>
    <message>
      <source>Each has its own fields, under these prefixes: {prefixes}.</source>
      <translation>Ognuna ha i suoi campi, con questi prefissi: {prefixes}.</translation>
    </message>
    <message>
      <source>These results were out of date, and are computed again too: {prefixes}.</source>
      <translation>Anche questi risultati, non aggiornati, vengono ricalcolati: {prefixes}.</translation>
    </message>
    <message>
      <source>These results were out of date, and are left out of OUTPUT: {prefixes}. To renew them, classify again with the PREFIX, MODEL and parameters that gave them.</source>
      <translation>Questi risultati non erano aggiornati e sono esclusi da OUTPUT: {prefixes}. Per rinnovarli, classifica di nuovo con il PREFIX, il MODEL e i parametri che li hanno prodotti.</translation>
    </message>
    <message>
      <source>The forecast is left out of OUTPUT. Run 'Forecast the risk' to renew it.</source>
      <translation>La previsione non è riportata in OUTPUT. Per rinnovarla, esegui 'Prevedi il rischio'.</translation>
    </message>
    <message>
      <source>Classified bridges</source>
      <translation>Ponti classificati</translation>
    </message>
    <message>
      <source>{risk}: from the built-in model.</source>
      <translation>{risk}: dal modello integrato.</translation>
    </message>
    <message>
      <source>Prefix of the result fields</source>
      <translation>Prefisso dei campi del risultato</translation>
    </message>
    <message>
      <source>Confidence of the cautious class</source>
      <translation>Confidenza della classe cautelativa</translation>
    </message>
    <message>
      <source>Compare with last year or a scenario</source>
      <translation>Confronta con l'anno scorso o con uno scenario</translation>
    </message>
    <message>
      <source>Maps what has changed between two classifications of the same bridges.</source>
      <translation>Mostra che cosa è cambiato tra due classificazioni degli stessi ponti.</translation>
    </message>
    <message>
      <source>With an earlier layer, the bridges are matched by code. cer_was is the earlier class, cer_change the change in the score, and cer_cause names the inputs that changed the class.</source>
      <translation>Con un layer precedente, i ponti sono abbinati per codice. cer_was è la classe precedente, cer_change la variazione del punteggio e cer_cause indica i dati che hanno cambiato la classe.</translation>
    </message>
    <message>
      <source>For a scenario, classify the bridges, then classify the result again with other values and the prefix new. cer_change is new_score minus cer_score. A bridge with a recorded class is compared through its facts, if its defect level is known.</source>
      <translation>Per uno scenario, classifica i ponti, poi classifica di nuovo il risultato con altri valori e il prefisso new. cer_change è new_score meno cer_score. Un ponte con classe registrata è confrontato in base ai suoi dati, se il livello di difettosità è noto.</translation>
    </message>
    <message>
      <source>A recorded class that the scenario rules out is compared with the class computed instead. Only scores of the same risk are compared.</source>
      <translation>Una classe registrata che lo scenario esclude è confrontata con la classe calcolata al suo posto. Si confrontano solo punteggi dello stesso rischio.</translation>
    </message>
    <message>
      <source>Mean change in the score</source>
      <translation>Variazione media del punteggio</translation>
    </message>
    <message>
      <source>Bridges in a higher class</source>
      <translation>Ponti in una classe più alta</translation>
    </message>
    <message>
      <source>Bridges in a lower class</source>
      <translation>Ponti in una classe più bassa</translation>
    </message>
    <message>
      <source>Such as last year's output of 'Classify bridges'.</source>
      <translation>Per esempio il risultato di 'Classifica i ponti' dell'anno scorso.</translation>
    </message>
    <message>
      <source>The prefix that the second classification was given.</source>
      <translation>Il prefisso dato alla seconda classificazione.</translation>
    </message>
    <message>
      <source>Bridges with no class, or with a recorded one and no defect level that agrees with it, not compared: {count}.</source>
      <translation>Ponti senza classe, o con classe registrata e senza un livello di difettosità coerente con essa, non confrontati: {count}.</translation>
    </message>
    <message>
      <source>Bridges not compared, whose code, owner and name identify no single earlier one</source>
      <translation>Ponti non confrontati, perché codice, ente e nome non individuano un solo ponte precedente</translation>
    </message>
    <message>
      <source>Bridges that are only in the earlier layer</source>
      <translation>Ponti presenti solo nel layer precedente</translation>
    </message>
    <message>
      <source>Bridges compared: {count}. In a higher class: {raised}. In a lower one: {lowered}.</source>
      <translation>Ponti confrontati: {count}. In una classe più alta: {raised}. In una più bassa: {lowered}.</translation>
    </message>
    <message>
      <source>Bridges with a recorded class, compared through their facts: {count}.</source>
      <translation>Ponti con classe registrata, confrontati in base ai loro dati: {count}.</translation>
    </message>
    <message>
      <source>Bridges that are not in the earlier layer</source>
      <translation>Ponti assenti dal layer precedente</translation>
    </message>
    <message>
      <source>SCENARIO and PREFIX are the same, so nothing changes.</source>
      <translation>SCENARIO e PREFIX sono uguali, quindi non cambia nulla.</translation>
    </message>
    <message>
      <source>To compare bridges with a recorded class, give the MODEL and TABLES that classified them.</source>
      <translation>Per confrontare i ponti con classe registrata, indica MODEL e TABLES usati per classificarli.</translation>
    </message>
    <message>
      <source>The two layers are matched by code. Choose its field in CODE.</source>
      <translation>I due layer sono abbinati per codice. Scegline il campo in CODE.</translation>
    </message>
    <message>
      <source>No code of INPUT is in PREVIOUS. Check the two layers, and CODE.</source>
      <translation>Nessun codice di INPUT compare in PREVIOUS. Controlla i due layer e CODE.</translation>
    </message>
    <message>
      <source>PREVIOUS has no field '{field}' to match the bridges by.</source>
      <translation>PREVIOUS non ha il campo '{field}' con cui abbinare i ponti.</translation>
    </message>
    <message>
      <source>Earlier classified layer (empty: a scenario)</source>
      <translation>Layer classificato precedente (vuoto: uno scenario)</translation>
    </message>
    <message>
      <source>Prefix of the scenario's fields</source>
      <translation>Prefisso dei campi dello scenario</translation>
    </message>
    <message>
      <source>Change in risk</source>
      <translation>Variazione del rischio</translation>
    </message>
    <message>
      <source>Find detours</source>
      <translation>Trova le deviazioni</translation>
    </message>
    <message>
      <source>Closes each bridge in turn on a road layer, and finds the way round.</source>
      <translation>Chiude un ponte alla volta su un layer di strade e trova il percorso alternativo.</translation>
    </message>
    <message>
      <source>detour_km is the extra distance between the bridge's two ends. alternative_routes is Yes within the limit, else No. cut_off counts the people or places that lose the rest of the network.</source>
      <translation>detour_km è la distanza in più tra i due estremi del ponte. alternative_routes è Yes entro il limite, altrimenti No. cut_off conta le persone o le località che perdono il resto della rete.</translation>
    </message>
    <message>
      <source>Roads join where they share a vertex or end on each other, never where they merely cross or are on different levels. One-way rules are ignored. Paths, tracks, and private or unbuilt roads are left out where the layer tells them apart. Twin carriageways close together.</source>
      <translation>Le strade si uniscono dove condividono un vertice o terminano l'una sull'altra, mai dove si incrociano soltanto o sono su livelli diversi. I sensi unici sono ignorati. Sentieri, piste e strade private o non realizzate sono esclusi se il layer li distingue. Le carreggiate gemelle si chiudono insieme.</translation>
    </message>
    <message>
      <source>Where the bridge's road is in doubt, the part cut off reaches the edge of the layer, or a gap of up to 50 m or a crossing with no junction would change the answer, it is unknown and route_note says why.</source>
      <translation>Se la strada del ponte è dubbia, se la parte isolata raggiunge il bordo del layer, o se un'interruzione fino a 50 m o un incrocio senza nodo cambierebbe la risposta, questa è sconosciuta e route_note ne indica il motivo.</translation>
    </message>
    <message>
      <source>Bridges with a way round</source>
      <translation>Ponti con un percorso alternativo</translation>
    </message>
    <message>
      <source>Bridges with no way round</source>
      <translation>Ponti senza percorso alternativo</translation>
    </message>
    <message>
      <source>Bridges whose detour is unknown</source>
      <translation>Ponti con deviazione ignota</translation>
    </message>
    <message>
      <source>OpenStreetMap or any lines, in any CRS. They should reach well beyond the bridges.</source>
      <translation>OpenStreetMap o linee qualsiasi, in qualunque SR. Devono estendersi ben oltre i ponti.</translation>
    </message>
    <message>
      <source>Villages or census areas, for counting who is cut off.</source>
      <translation>Centri abitati o sezioni di censimento, per contare chi resta isolato.</translation>
    </message>
    <message>
      <source>Empty: each place counts as one.</source>
      <translation>Vuoto: ogni località conta uno.</translation>
    </message>
    <message>
      <source>A bridge has an alternative route if its detour is at most this long.</source>
      <translation>Un ponte ha un'alternativa stradale se la deviazione non supera questa lunghezza.</translation>
    </message>
    <message>
      <source>Tells two roads near a bridge apart. Empty: found by its header.</source>
      <translation>Distingue due strade vicine a un ponte. Vuoto: trovato dall'intestazione.</translation>
    </message>
    <message>
      <source>A bridge farther than this from every road gets no answer.</source>
      <translation>Un ponte più lontano di così da ogni strada resta senza risposta.</translation>
    </message>
    <message>
      <source>A road that ends this near another joins it.</source>
      <translation>Una strada che termina entro questa distanza da un'altra vi si collega.</translation>
    </message>
    <message>
      <source>The polygons that the roads were clipped to. Empty: the outline around the roads.</source>
      <translation>I poligoni su cui sono state ritagliate le strade. Vuoto: il contorno attorno alle strade.</translation>
    </message>
    <message>
      <source>The way round each bridge that has one.</source>
      <translation>Il percorso alternativo di ogni ponte che ne ha uno.</translation>
    </message>
    <message>
      <source>One-way rules are ignored.</source>
      <translation>I sensi unici sono ignorati.</translation>
    </message>
    <message>
      <source>route_note gives the latitude and longitude of each gap or crossing that affects a detour. Where the roads do meet, join them in ROADS or raise TOLERANCE.</source>
      <translation>route_note riporta latitudine e longitudine di ogni interruzione o incrocio che influisce su una deviazione. Dove le strade si incontrano davvero, uniscile in ROADS o aumenta TOLERANCE.</translation>
    </message>
    <message>
      <source>Roads</source>
      <translation>Strade</translation>
    </message>
    <message>
      <source>Places</source>
      <translation>Località</translation>
    </message>
    <message>
      <source>Field with the population</source>
      <translation>Campo con la popolazione</translation>
    </message>
    <message>
      <source>Longest detour (km)</source>
      <translation>Deviazione massima (km)</translation>
    </message>
    <message>
      <source>Bridges with detours</source>
      <translation>Ponti con le deviazioni</translation>
    </message>
    <message>
      <source>Detours</source>
      <translation>Deviazioni</translation>
    </message>
    <message>
      <source>No roads were given, so nothing is added.</source>
      <translation>Non sono state indicate le strade, quindi non si aggiunge nulla.</translation>
    </message>
    <message>
      <source>Field with each bridge's road</source>
      <translation>Campo con la strada di ogni ponte</translation>
    </message>
    <message>
      <source>Greatest distance from the road (m)</source>
      <translation>Distanza massima dalla strada (m)</translation>
    </message>
    <message>
      <source>Largest gap (m)</source>
      <translation>Distacco massimo (m)</translation>
    </message>
    <message>
      <source>Area that the roads cover</source>
      <translation>Area coperta dalle strade</translation>
    </message>
    <message>
      <source>Explain classes</source>
      <translation>Spiega le classi</translation>
    </message>
    <message>
      <source>Says why each bridge has its class, and what to find out next.</source>
      <translation>Dice perché ogni ponte ha la sua classe, e che cosa conviene accertare.</translation>
    </message>
    <message>
      <source>For the seismic class, cer_hazard, cer_vulner and cer_expos are the most probable classes of hazard, vulnerability and exposure. cer_why gives the reasons, largest first, and what they suggest about the unknowns. cer_best and cer_worst are the classes that the unknowns still allow. cer_ask names the unknown that would narrow the answer most, and cer_desk the best one that needs no inspection. Other classes have their own prefix.</source>
      <translation>Per la classe sismica, cer_hazard, cer_vulner e cer_expos sono le classi più probabili di pericolosità, vulnerabilità ed esposizione. cer_why dà i motivi, a partire dal maggiore, e ciò che fanno supporre sui dati ignoti. cer_best e cer_worst sono le classi che i dati ignoti ancora consentono. cer_ask indica il dato ignoto che più restringerebbe la risposta, e cer_desk il migliore tra quelli che non richiedono un'ispezione. Le altre classi hanno il loro prefisso.</translation>
    </message>
    <message>
      <source>A model that does not use the Guidelines' tables gets cer_effect instead of those classes: how far each attribute's value moves cer_score, compared with not knowing it.</source>
      <translation>Un modello che non usa le tabelle delle Linee guida dà cer_effect al posto di quelle classi: di quanto il valore di ogni attributo sposta cer_score, rispetto a non conoscerlo.</translation>
    </message>
    <message>
      <source>Give the model and the rulebook that you gave to 'Classify bridges'. A different result is refused.</source>
      <translation>Indica il modello e le regole che hai dato a 'Classifica i ponti'. Un risultato diverso viene rifiutato.</translation>
    </message>
    <message>
      <source>Bridges that have changed since they were classified</source>
      <translation>Ponti cambiati dopo la classificazione</translation>
    </message>
    <message>
      <source>A table with a row for each step of each bridge: its inputs, its result or chances, and its source.</source>
      <translation>Una tabella con una riga per ogni passo di ogni ponte: i dati in ingresso, il risultato o le probabilità, e la fonte.</translation>
    </message>
    <message>
      <source>Each bridge's census, its classes with their sources, and the fewest answers that would make each the tables' own. Answer its second sheet, and give the workbook to 'Add inspections'.</source>
      <translation>Il censimento di ogni ponte, le sue classi con la loro origine e il minimo di risposte perché ciascuna discenda dalle tabelle. Compila il secondo foglio e passa il file ad 'Aggiungi le ispezioni'.</translation>
    </message>
    <message>
      <source>For {count} bridges, this model and these fields do not give the result in the layer. Give the MODEL, TABLES and fields that classified them, or classify them again.</source>
      <translation>Per {count} ponti, questo modello e questi campi non danno il risultato presente nel layer. Indica MODEL, TABLES e i campi con cui sono stati classificati, oppure classificali di nuovo.</translation>
    </message>
    <message>
      <source>MODEL uses no rulebook, so it has no trace. Leave TRACE empty.</source>
      <translation>MODEL non usa regole, quindi non ha una traccia. Lascia vuoto TRACE.</translation>
    </message>
    <message>
      <source>Explained bridges</source>
      <translation>Ponti con spiegazione</translation>
    </message>
    <message>
      <source>Trace</source>
      <translation>Traccia del calcolo</translation>
    </message>
    <message>
      <source>Register</source>
      <translation>Registro</translation>
    </message>
    <message>
      <source>Questions in the register: {count}.</source>
      <translation>Domande nel registro: {count}.</translation>
    </message>
    <message>
      <source>Make a field kit</source>
      <translation>Prepara un kit da campo</translation>
    </message>
    <message>
      <source>Makes a folder to take on site, with the planned bridges on a map and a form for what each inspection finds: its defects, with the proposed level, and its photographs. The last visit's defects are there to confirm or clear.</source>
      <translation>Crea una cartella da portare sul posto, con i ponti pianificati su una mappa e un modulo per gli esiti di ogni ispezione: i difetti, con il livello proposto, e le fotografie. I difetti dell'ultima visita sono già presenti, da confermare o chiudere.</translation>
    </message>
    <message>
      <source>Open inspections.qgz on a laptop, or copy the whole folder to QField. Afterwards give inspections.gpkg to 'Add inspections'. A kit that has been filled in is never overwritten.</source>
      <translation>Aprire inspections.qgz su un portatile, o copiare l'intera cartella in QField. Poi passare inspections.gpkg ad 'Aggiungi le ispezioni'. Un kit già compilato non viene mai sovrascritto.</translation>
    </message>
    <message>
      <source>The form was tested in QGIS. QField itself was not run.</source>
      <translation>Il modulo è stato provato in QGIS, ma non in QField.</translation>
    </message>
    <message>
      <source>Bridges in the kit</source>
      <translation>Ponti nel kit</translation>
    </message>
    <message>
      <source>A table with each defect's name, its G and, optionally, its code. Empty: the inspector types the defect and picks G.</source>
      <translation>Una tabella con il nome di ogni difetto, il suo G ed eventualmente il codice. Vuoto: l'ispettore scrive il difetto e sceglie G.</translation>
    </message>
    <message>
      <source>Empty: the one in the setup, or a field headed id or codice.</source>
      <translation>Vuoto: quello della configurazione, o un campo intitolato id o codice.</translation>
    </message>
    <message>
      <source>Use a new folder for each round of inspections.</source>
      <translation>Usare una nuova cartella per ogni campagna di ispezioni.</translation>
    </message>
    <message>
      <source>Bridges in the kit: {count}. Open {path}.</source>
      <translation>Ponti nel kit: {count}. Aprire {path}.</translation>
    </message>
    <message>
      <source>Defects in the catalogue: {count}.</source>
      <translation>Difetti nel catalogo: {count}.</translation>
    </message>
    <message>
      <source>This folder is temporary, and QGIS deletes it on closing. Copy it elsewhere before you fill it in.</source>
      <translation>Questa cartella è temporanea, e QGIS la cancella alla chiusura. Copiarla altrove prima di compilarla.</translation>
    </message>
    <message>
      <source>CATALOGUE has no defect with a G from 1 to 5.</source>
      <translation>CATALOGUE non contiene difetti con G da 1 a 5.</translation>
    </message>
    <message>
      <source>Your catalogue of defects</source>
      <translation>Il tuo catalogo dei difetti</translation>
    </message>
    <message>
      <source>Folder of the kit</source>
      <translation>Cartella del kit</translation>
    </message>
    <message>
      <source>Table of inspections</source>
      <translation>Tabella delle ispezioni</translation>
    </message>
    <message>
      <source>Project</source>
      <translation>Progetto</translation>
    </message>
    <message>
      <source>{path} is a file. Choose a folder as OUTPUT.</source>
      <translation>{path} è un file. Scegli una cartella in OUTPUT.</translation>
    </message>
    <message>
      <source>Field of the codes</source>
      <translation>Campo dei codici</translation>
    </message>
    <message>
      <source>Forecast the risk</source>
      <translation>Prevedi il rischio</translation>
    </message>
    <message>
      <source>Ages each bridge's defect level from its last inspection, its recorded class or the model's estimate, and gives its class in the last year under the prefix fut.</source>
      <translation>Fa evolvere il livello di difettosità di ogni ponte a partire dall'ultima ispezione, dalla classe registrata o dalla stima del modello, e ne dà la classe nell'ultimo anno con il prefisso fut.</translation>
    </message>
    <message>
      <source>Repeated inspections from 'Add inspections' adapt the rates to your bridges. A finding without a date is taken as of AS_OF, and counted.</source>
      <translation>Le ispezioni ripetute inserite con 'Aggiungi le ispezioni' adattano le velocità ai tuoi ponti. A un esito senza data si assegna AS_OF, e lo si conteggia.</translation>
    </message>
    <message>
      <source>Pairs of repeated inspections used</source>
      <translation>Coppie di ispezioni ripetute usate</translation>
    </message>
    <message>
      <source>Rate of worsening, as a multiple of the US one</source>
      <translation>Tasso di peggioramento, in multipli di quello statunitense</translation>
    </message>
    <message>
      <source>Findings without a date</source>
      <translation>Esiti senza data</translation>
    </message>
    <message>
      <source>The overall class can be forecast only with a rulebook that computes it.</source>
      <translation>La classe complessiva si può prevedere solo con regole che la calcolino.</translation>
    </message>
    <message>
      <source>The day from which the years are counted.</source>
      <translation>Il giorno da cui si contano gli anni.</translation>
    </message>
    <message>
      <source>0 gives today's probabilities, given the age of each inspection.</source>
      <translation>0 dà le probabilità di oggi, tenuto conto del tempo trascorso da ogni ispezione.</translation>
    </message>
    <message>
      <source>Without maintenance no bridge improves. The usual maintenance is that of US owners, or yours if you have repeated inspections. The report shows both.</source>
      <translation>Senza manutenzione nessun ponte migliora. La manutenzione abituale è quella dei gestori statunitensi, o la tua se ci sono ispezioni ripetute. Il rapporto mostra entrambi i casi.</translation>
    </message>
    <message>
      <source>The expected bridges in each class by year, with an interval for H.</source>
      <translation>I ponti attesi in ogni classe per anno, con un intervallo per la classe Alta.</translation>
    </message>
    <message>
      <source>The classes by year, and the bridges likeliest to become High.</source>
      <translation>Le classi per anno, e i ponti che più probabilmente passeranno in classe Alta.</translation>
    </message>
    <message>
      <source>Years ahead</source>
      <translation>Anni di previsione</translation>
    </message>
    <message>
      <source>Maintenance</source>
      <translation>Manutenzione</translation>
    </message>
    <message>
      <source>Classes by year</source>
      <translation>Classi per anno</translation>
    </message>
    <message>
      <source>Find hotspots</source>
      <translation>Trova le zone critiche</translation>
    </message>
    <message>
      <source>Finds clusters of bridges whose scores are higher, or lower, than those of the layer as a whole.</source>
      <translation>Trova gruppi di ponti vicini con punteggi più alti, o più bassi, di quelli dell'intero layer.</translation>
    </message>
    <message>
      <source>It computes Getis-Ord Gi* on cer_score, with distances on the ground in any CRS. cer_gi_z is the statistic, cer_gi_p its two-sided p-value, cer_gi_q that value corrected for testing every bridge (Benjamini-Hochberg), and cer_gi_n the size of the neighbourhood. cer_spot is hot, cold or neither.</source>
      <translation>Calcola la statistica Gi* di Getis-Ord su cer_score, con distanze reali in qualsiasi SR. cer_gi_z è la statistica, cer_gi_p il suo valore p bilaterale, cer_gi_q lo stesso valore corretto per i test multipli (Benjamini-Hochberg) e cer_gi_n la dimensione del vicinato. cer_spot vale hot, cold o neither.</translation>
    </message>
    <message>
      <source>A cold spot is not safe: it is only below this layer's mean, and may hold an H bridge. Neighbours share their PGA and the model's errors, so read the result as a description of the map.</source>
      <translation>Una zona fredda non è sicura: è solo sotto la media di questo layer, e può contenere un ponte H. I ponti vicini condividono la PGA e gli errori del modello, quindi leggi il risultato come una descrizione della mappa.</translation>
    </message>
    <message>
      <source>Bridges in hot spots</source>
      <translation>Ponti in zone critiche</translation>
    </message>
    <message>
      <source>Bridges in cold spots</source>
      <translation>Ponti in zone fredde</translation>
    </message>
    <message>
      <source>Each bridge is tested together with this many of the nearest.</source>
      <translation>Ogni ponte è valutato insieme a questo numero di ponti più vicini.</translation>
    </message>
    <message>
      <source>If given, the neighbours are all the bridges within this distance.</source>
      <translation>Se indicata, i vicini sono tutti i ponti entro questa distanza.</translation>
    </message>
    <message>
      <source>The share of the spots found that may be due to chance.</source>
      <translation>La quota delle zone trovate che può essere dovuta al caso.</translation>
    </message>
    <message>
      <source>Bridges without a class, not tested: {count}.</source>
      <translation>Ponti senza classe, non valutati: {count}.</translation>
    </message>
    <message>
      <source>Bridges with no neighbour within DISTANCE, which form no spot: {count}.</source>
      <translation>Ponti senza vicini entro DISTANCE, che non formano una zona: {count}.</translation>
    </message>
    <message>
      <source>Bridges in hot spots: {hot}. In cold spots: {cold}.</source>
      <translation>Ponti in zone critiche: {hot}. In zone fredde: {cold}.</translation>
    </message>
    <message>
      <source>Number of neighbours</source>
      <translation>Numero di vicini</translation>
    </message>
    <message>
      <source>Or a distance (m)</source>
      <translation>Oppure una distanza (m)</translation>
    </message>
    <message>
      <source>Hotspots</source>
      <translation>Zone critiche</translation>
    </message>
    <message>
      <source>False discovery rate</source>
      <translation>Tasso di false scoperte</translation>
    </message>
    <message>
      <source>Import the US National Bridge Inventory</source>
      <translation>Importa il National Bridge Inventory (USA)</translation>
    </message>
    <message>
      <source>Turns one of the National Bridge Inventory's comma-delimited files into a layer of points.</source>
      <translation>Trasforma un file delimitato da virgole del National Bridge Inventory in un layer di punti.</translation>
    </message>
    <message>
      <source>Its codes become this plugin's attributes, and the lowest condition rating becomes the defect level. The inventory has no PGA: run 'Add PGA' next. Files in the newer SNBI format are not read.</source>
      <translation>I suoi codici diventano gli attributi di questo plugin, e il voto di condizione più basso diventa il livello di difettosità. L'inventario non ha la PGA: esegui poi 'Aggiungi la PGA'. I file nel nuovo formato SNBI non sono letti.</translation>
    </message>
    <message>
      <source>A state's file, such as OR22.txt.</source>
      <translation>Il file di uno stato, ad esempio OR22.txt.</translation>
    </message>
    <message>
      <source>The classification is meant for bridges. If they are kept, the field culvert marks them.</source>
      <translation>La classificazione è pensata per i ponti. Se vengono mantenuti, il campo culvert li contrassegna.</translation>
    </message>
    <message>
      <source>Bridges built in this year or later count as designed for earthquakes.</source>
      <translation>I ponti costruiti da quest'anno in poi sono considerati progettati con criteri sismici.</translation>
    </message>
    <message>
      <source>Points in WGS 84.</source>
      <translation>Punti in WGS 84.</translation>
    </message>
    <message>
      <source>{count} rows describe a road under a bridge, and are left out.</source>
      <translation>{count} righe descrivono una strada sotto un ponte, e sono escluse.</translation>
    </message>
    <message>
      <source>Inventory file</source>
      <translation>File dell'inventario</translation>
    </message>
    <message>
      <source>Leave out culverts and tunnels</source>
      <translation>Escludi tombini e gallerie</translation>
    </message>
    <message>
      <source>{count} culverts and tunnels are left out.</source>
      <translation>Tombini e gallerie esclusi: {count}.</translation>
    </message>
    <message>
      <source>First year of seismic design</source>
      <translation>Primo anno di progettazione sismica</translation>
    </message>
    <message>
      <source>{count} rows of the table have no match in the layer: {codes}.</source>
      <translation>{count} righe della tabella non hanno corrispondenza nel layer: {codes}.</translation>
    </message>
    <message>
      <source>{count} features of the layer have no match in the table: {codes}.</source>
      <translation>{count} elementi del layer non hanno corrispondenza nella tabella: {codes}.</translation>
    </message>
    <message>
      <source>{count} rows get no geometry, since several bridges have their code and no owner or name tells them apart: {codes}.</source>
      <translation>{count} righe restano senza geometria, perché più ponti hanno il loro codice e né l'ente né il nome li distinguono: {codes}.</translation>
    </message>
    <message>
      <source>Import a table of bridges</source>
      <translation>Importa una tabella di ponti</translation>
    </message>
    <message>
      <source>Turns a CSV file or a spreadsheet into a layer of points.</source>
      <translation>Trasforma un file CSV o un foglio di calcolo in un layer di punti.</translation>
    </message>
    <message>
      <source>The separator, the encoding, the header and the coordinates are found for you. Titles, totals and notes are left out, and named in the log. A bridge with no usable position is kept without geometry.</source>
      <translation>Separatore, codifica, intestazione e coordinate sono riconosciuti automaticamente. Titoli, totali e note sono esclusi, ed elencati nel log. Un ponte senza una posizione utilizzabile è mantenuto senza geometria.</translation>
    </message>
    <message>
      <source>A table without coordinates can take its geometry from another layer, by bridge code: open Advanced.</source>
      <translation>Una tabella senza coordinate può prendere la geometria da un altro layer, tramite il codice del ponte: apri i parametri avanzati.</translation>
    </message>
    <message>
      <source>A CSV, XLSX or ODS file with a row for each bridge.</source>
      <translation>Un file CSV, XLSX o ODS con una riga per ogni ponte.</translation>
    </message>
    <message>
      <source>Its name or number, or several with commas between them. Empty: the one that holds the bridges.</source>
      <translation>Il nome o il numero, oppure più fogli separati da virgole. Vuoto: quello che contiene i ponti.</translation>
    </message>
    <message>
      <source>The system that the table's coordinates are in.</source>
      <translation>Il sistema in cui sono espresse le coordinate della tabella.</translation>
    </message>
    <message>
      <source>The column of longitudes or eastings, or one that holds WKT or both coordinates. Empty: found by its header.</source>
      <translation>La colonna delle longitudini o delle coordinate est, oppure una che contiene WKT o entrambe le coordinate. Se vuoto, è riconosciuta dall'intestazione.</translation>
    </message>
    <message>
      <source>The number of the row with the column names. Empty: found for you.</source>
      <translation>Il numero della riga con i nomi delle colonne. Se vuoto, è trovato automaticamente.</translation>
    </message>
    <message>
      <source>A layer of the same bridges, whose geometry is used in place of coordinates.</source>
      <translation>Un layer degli stessi ponti, la cui geometria è usata al posto delle coordinate.</translation>
    </message>
    <message>
      <source>A feature for each bridge, with every column of the table.</source>
      <translation>Un elemento per ogni ponte, con tutte le colonne della tabella.</translation>
    </message>
    <message>
      <source>The rows of the table and of the other layer that found no match.</source>
      <translation>Le righe della tabella e dell'altro layer rimaste senza corrispondenza.</translation>
    </message>
    <message>
      <source>Unmatched codes that resemble a code of the layer: {codes}.</source>
      <translation>Codici senza corrispondenza che somigliano a un codice del layer: {codes}.</translation>
    </message>
    <message>
      <source>{file} is JSON but not GeoJSON, and cannot be read. Save its records as CSV or XLSX, with one row for each bridge, and import that file.</source>
      <translation>{file} è JSON ma non GeoJSON e non può essere letto. Salva i suoi record come CSV o XLSX, con una riga per ponte, e importa quel file.</translation>
    </message>
    <message>
      <source>{file} is a layer already, and needs no import. Add it to the project, or give it straight to 'Check an inventory' or 'Classify bridges'.</source>
      <translation>{file} è già un layer e non va importato. Aggiungilo al progetto, oppure usalo direttamente in 'Controlla un inventario' o 'Classifica i ponti'.</translation>
    </message>
    <message>
      <source>No coordinates were found. Name them in X_FIELD and Y_FIELD, or choose a GEOMETRY layer.</source>
      <translation>Non sono state trovate coordinate. Indicale in X_FIELD e Y_FIELD, o scegli un layer in GEOMETRY.</translation>
    </message>
    <message>
      <source>Name the field that holds the bridge code in {name}.</source>
      <translation>Indica in {name} il campo che contiene il codice del ponte.</translation>
    </message>
    <message>
      <source>{name} has no geometry. Choose a layer with positions.</source>
      <translation>{name} non ha geometria. Scegli un layer con le posizioni.</translation>
    </message>
    <message>
      <source>Sheet</source>
      <translation>Foglio</translation>
    </message>
    <message>
      <source>Coordinate system (empty: WGS 84 degrees)</source>
      <translation>Sistema di riferimento (vuoto: WGS 84 in gradi)</translation>
    </message>
    <message>
      <source>{path} has a header but no rows of bridges.</source>
      <translation>{path} ha un'intestazione ma nessuna riga di ponti.</translation>
    </message>
    <message>
      <source>Codes without a match</source>
      <translation>Codici senza corrispondenza</translation>
    </message>
    <message>
      <source>Longitude or X column</source>
      <translation>Colonna della longitudine o X</translation>
    </message>
    <message>
      <source>Latitude or Y column</source>
      <translation>Colonna della latitudine o Y</translation>
    </message>
    <message>
      <source>Header row</source>
      <translation>Riga di intestazione</translation>
    </message>
    <message>
      <source>Take the geometry from</source>
      <translation>Prendi la geometria da</translation>
    </message>
    <message>
      <source>Bridge code in the table</source>
      <translation>Codice del ponte nella tabella</translation>
    </message>
    <message>
      <source>Bridge code in that layer</source>
      <translation>Codice del ponte in quel layer</translation>
    </message>
    <message>
      <source>The saved hazard map, {path}, is no longer there. Choose it again in the Bridge Risk menu.</source>
      <translation>La mappa di pericolosità salvata, {path}, non c'è più. Sceglila di nuovo nel menu Bridge Risk.</translation>
    </message>
    <message>
      <source>PGA comes from the saved hazard map, {path}.</source>
      <translation>La PGA viene dalla mappa di pericolosità salvata, {path}.</translation>
    </message>
    <message>
      <source>Road bridges by level of risk</source>
      <translation>Ponti stradali per livello di rischio</translation>
    </message>
    <message>
      <source>Logistic</source>
      <translation>Logistica</translation>
    </message>
    <message>
      <source>Rectified linear (ReLU)</source>
      <translation>Lineare rettificata (ReLU)</translation>
    </message>
    <message>
      <source>Hyperbolic tangent</source>
      <translation>Tangente iperbolica</translation>
    </message>
    <message>
      <source>Quasi-Newton (L-BFGS)</source>
      <translation>Quasi-Newton (L-BFGS)</translation>
    </message>
    <message>
      <source>Adaptive moments (Adam)</source>
      <translation>Momenti adattivi (Adam)</translation>
    </message>
    <message>
      <source>Stochastic gradient descent (SGD)</source>
      <translation>Discesa stocastica del gradiente (SGD)</translation>
    </message>
    <message>
      <source>Neurons in each layer</source>
      <translation>Neuroni per strato</translation>
    </message>
    <message>
      <source>Batch size (Adam, SGD)</source>
      <translation>Dimensione del lotto (Adam, SGD)</translation>
    </message>
    <message>
      <source>Learning rate (Adam, SGD)</source>
      <translation>Tasso di apprendimento (Adam, SGD)</translation>
    </message>
    <message>
      <source>Rows without a label are skipped and counted. Inspection facts and recorded classes are hidden while a model is scored. The scores hold only for bridges like the labelled ones, and the report says when the others differ.</source>
      <translation>Le righe senza etichetta sono saltate e contate. Durante la valutazione i dati di ispezione e le classi registrate sono nascosti. I risultati valgono solo per ponti simili a quelli etichettati, e il rapporto segnala quando gli altri sono diversi.</translation>
    </message>
    <message>
      <source>Weighted F1</source>
      <translation>F1 pesato</translation>
    </message>
    <message>
      <source>Macro F1</source>
      <translation>F1 macro</translation>
    </message>
    <message>
      <source>Accuracy</source>
      <translation>Accuratezza</translation>
    </message>
    <message>
      <source>Log loss</source>
      <translation>Log loss</translation>
    </message>
    <message>
      <source>The class from an inspection: L to H, 1 to 5, or words such as Medio-Alta. Empty where there is none.</source>
      <translation>La classe da un'ispezione: da L a H, da 1 a 5, o parole come Medio-Alta. Vuota dove non c'è.</translation>
    </message>
    <message>
      <source>Which class the label records. Any other label with five classes can be learnt too.</source>
      <translation>Quale classe è registrata nell'etichetta. Si può apprendere anche qualsiasi altra etichetta a cinque classi.</translation>
    </message>
    <message>
      <source>Automatic suits most inventories. The published method needs scikit-learn.</source>
      <translation>Automatico va bene per quasi tutti i censimenti. Il metodo pubblicato richiede scikit-learn.</translation>
    </message>
    <message>
      <source>More inputs for direct and two_stage, known before any inspection: numbers or categories.</source>
      <translation>Altri dati per i metodi diretto e a due stadi, noti prima di ogni ispezione: numeri o categorie.</translation>
    </message>
    <message>
      <source>Exhaustive ignores the time limit.</source>
      <translation>La ricerca esaustiva ignora il tempo limite.</translation>
    </message>
    <message>
      <source>For halving. Fitting the best network and writing the report take a few seconds more.</source>
      <translation>Per la ricerca a eliminazione. Addestrare la rete migliore e scrivere il rapporto richiede qualche secondo in più.</translation>
    </message>
    <message>
      <source>The share of the labelled bridges that is kept aside for the scores.</source>
      <translation>La quota dei ponti etichettati tenuta da parte per la valutazione.</translation>
    </message>
    <message>
      <source>The same seed gives the same model.</source>
      <translation>Lo stesso seme dà lo stesso modello.</translation>
    </message>
    <message>
      <source>Train the saved model again on all the labels, once the scores are known.</source>
      <translation>Riaddestra il modello salvato su tutte le etichette, dopo la valutazione.</translation>
    </message>
    <message>
      <source>For the published network: 28 inputs with it, 27 without.</source>
      <translation>Per la rete pubblicata: 28 ingressi con la lunghezza, 27 senza.</translation>
    </message>
    <message>
      <source>For the published network: swap the bases of max_span and spans, as the 2026 table prints them.</source>
      <translation>Per la rete pubblicata: scambia le basi di max_span e spans, come stampate nella tabella del 2026.</translation>
    </message>
    <message>
      <source>Bridges with the same value, such as a road or a province, stay on one side of every split.</source>
      <translation>I ponti con lo stesso valore, ad esempio una strada o una provincia, restano dallo stesso lato di ogni suddivisione.</translation>
    </message>
    <message>
      <source>A file to give to 'Classify bridges'.</source>
      <translation>Un file da usare in 'Classifica i ponti'.</translation>
    </message>
    <message>
      <source>One offline page: the verdict, the scores and the baselines.</source>
      <translation>Una sola pagina, consultabile senza rete: il giudizio, i risultati e i confronti.</translation>
    </message>
    <message>
      <source>Each labelled bridge's part of the split, encoded inputs and test prediction.</source>
      <translation>Per ogni ponte etichettato: la parte della suddivisione, gli ingressi codificati e la previsione di test.</translation>
    </message>
    <message>
      <source>Each attribute's drop in weighted F1 when it is shuffled, largest first.</source>
      <translation>Il calo dell'F1 pesato quando si rimescola ciascun attributo, a partire dal maggiore.</translation>
    </message>
    <message>
      <source>Each network that was scored on every fold, at its best stopping point.</source>
      <translation>Ogni rete valutata su tutte le parti, al suo miglior punto di arresto.</translation>
    </message>
    <message>
      <source>Train a model</source>
      <translation>Addestra un modello</translation>
    </message>
    <message>
      <source>Trains a model on the bridges that you have inspected, and reports how good it is.</source>
      <translation>Addestra un modello sui ponti che hai ispezionato, e riferisce quanto è valido.</translation>
    </message>
    <message>
      <source>The scores come from a test part that is scored once or, with under 300 labels, from repeated cross-validation. The saved model is then refitted on all the labels.</source>
      <translation>I risultati derivano da un insieme di test valutato una sola volta o, con meno di 300 etichette, da una validazione incrociata ripetuta. Il modello salvato è poi riaddestrato su tutte le etichette.</translation>
    </message>
    <message>
      <source>Evaluate a model</source>
      <translation>Valuta un modello</translation>
    </message>
    <message>
      <source>Scores a saved model, or the built-in one, on bridges that you have inspected.</source>
      <translation>Valuta un modello salvato, o quello integrato, su ponti che hai ispezionato.</translation>
    </message>
    <message>
      <source>It warns when these are the bridges that the model was trained on.</source>
      <translation>Avvisa se sono i ponti su cui il modello è stato addestrato.</translation>
    </message>
    <message>
      <source>Search for the best settings</source>
      <translation>Cerca le impostazioni migliori</translation>
    </message>
    <message>
      <source>Tunes the published network over its original grid, or any part of it, by 5-fold mean weighted F1.</source>
      <translation>Ottimizza la rete pubblicata sulla sua griglia originale, o su una sua parte, in base all'F1 pesato medio di una validazione incrociata in 5 parti.</translation>
    </message>
    <message>
      <source>Halving drops weak networks early and finds the best that it can within the time limit. Exhaustive tries every point and first estimates how long that takes. Cancelling keeps the best so far. It needs joblib, which comes with scikit-learn.</source>
      <translation>La ricerca a eliminazione scarta presto le reti deboli e trova la migliore possibile entro il tempo limite. Quella esaustiva prova ogni punto e prima stima il tempo necessario. Annullando si tiene la migliore trovata. Richiede joblib, che si installa con scikit-learn.</translation>
    </message>
    <message>
      <source>Seismic risk, unless its header suggests another</source>
      <translation>Rischio sismico, se l'intestazione non ne indica un altro</translation>
    </message>
    <message>
      <source>For the method published. The default is the published optimum.</source>
      <translation>Per il metodo pubblicato. Il valore predefinito è l'ottimo pubblicato.</translation>
    </message>
    <message>
      <source>Split, inputs and predictions</source>
      <translation>Suddivisione, ingressi e previsioni</translation>
    </message>
    <message>
      <source>1 if the report recommends this model, else 0</source>
      <translation>1 se il rapporto consiglia questo modello, altrimenti 0</translation>
    </message>
    <message>
      <source>Values and ranges, separated by commas.</source>
      <translation>Valori e intervalli, separati da virgole.</translation>
    </message>
    <message>
      <source>Label</source>
      <translation>Etichetta</translation>
    </message>
    <message>
      <source>Another label</source>
      <translation>Un'altra etichetta</translation>
    </message>
    <message>
      <source>What the label is</source>
      <translation>Che cosa indica l'etichetta</translation>
    </message>
    <message>
      <source>Permutation importance</source>
      <translation>Importanza per permutazione</translation>
    </message>
    <message>
      <source>Cancelled. The best network so far was saved: {paths}</source>
      <translation>Annullato. La migliore rete trovata finora è stata salvata: {paths}</translation>
    </message>
    <message>
      <source>Group</source>
      <translation>Gruppo</translation>
    </message>
    <message>
      <source>Test share</source>
      <translation>Quota di test</translation>
    </message>
    <message>
      <source>Seed</source>
      <translation>Seme</translation>
    </message>
    <message>
      <source>Refit on all labels</source>
      <translation>Riaddestra su tutte le etichette</translation>
    </message>
    <message>
      <source>Use total length</source>
      <translation>Usa la lunghezza totale</translation>
    </message>
    <message>
      <source>Encoding bases as printed</source>
      <translation>Basi della codifica come stampate</translation>
    </message>
    <message>
      <source>Trained model</source>
      <translation>Modello addestrato</translation>
    </message>
    <message>
      <source>Recommendation</source>
      <translation>Raccomandazione</translation>
    </message>
    <message>
      <source>What the model estimates</source>
      <translation>Ciò che il modello stima</translation>
    </message>
    <message>
      <source>Strategy</source>
      <translation>Strategia</translation>
    </message>
    <message>
      <source>Time limit in seconds</source>
      <translation>Tempo limite in secondi</translation>
    </message>
    <message>
      <source>Search results</source>
      <translation>Risultati della ricerca</translation>
    </message>
    <message>
      <source>Method</source>
      <translation>Metodo</translation>
    </message>
    <message>
      <source>Extra fields</source>
      <translation>Campi aggiuntivi</translation>
    </message>
    <message>
      <source>This model estimates '{label}', which is not the seismic class.</source>
      <translation>Questo modello stima '{label}', che non è la classe sismica.</translation>
    </message>
    <message>
      <source>The layer does not say which model classified it. Give MODEL_NAME to have it printed.</source>
      <translation>Il layer non indica quale modello lo ha classificato. Indica MODEL_NAME per farlo stampare.</translation>
    </message>
    <message>
      <source>PREFIX ('{prefix}') names no class that can be aged. Leave it empty.</source>
      <translation>PREFIX ('{prefix}') non indica una classe che si possa prevedere. Lascialo vuoto.</translation>
    </message>
    <message>
      <source>The results '{prefix}' come from the model '{stored}', but MODEL is '{name}'. Choose the same model, or classify again.</source>
      <translation>I risultati '{prefix}' provengono dal modello '{stored}', ma MODEL è '{name}'. Scegli lo stesso modello, o classifica di nuovo.</translation>
    </message>
    <message>
      <source>Rulebook: {path}.</source>
      <translation>Regole: {path}.</translation>
    </message>
    <message>
      <source>The results '{prefix}' ({risk}) come from another model or rulebook. Give the same ones in MODEL and TABLES.</source>
      <translation>I risultati '{prefix}' ({risk}) provengono da un altro modello o da altre regole. Indica gli stessi in MODEL e TABLES.</translation>
    </message>
    <message>
      <source>built-in</source>
      <translation>integrato</translation>
    </message>
    <message>
      <source>Your field '{field}' has the name of a result, and is kept as '{name}'.</source>
      <translation>Il tuo campo '{field}' ha il nome di un risultato ed è conservato come '{name}'.</translation>
    </message>
    <message>
      <source>A shapefile cannot hold the field name '{field}'. Save as a GeoPackage.</source>
      <translation>Uno shapefile non può contenere il nome di campo '{field}'. Salva come GeoPackage.</translation>
    </message>
    <message>
      <source>{path} is already an input or an output of this run. Choose another name for {name}.</source>
      <translation>{path} è già un ingresso o un risultato di questa esecuzione. Scegli un altro nome per {name}.</translation>
    </message>
    <message>
      <source>{path} is an input, and would be overwritten along with an output. Choose another name for the output.</source>
      <translation>{path} è un dato in ingresso e verrebbe sovrascritto insieme a un risultato. Scegli un altro nome per il risultato.</translation>
    </message>
    <message>
      <source>Plan works</source>
      <translation>Programma i lavori</translation>
    </message>
    <message>
      <source>Chooses each bridge's works and their year, within each year's budget, for the greatest fall in risk. Give the cost of a square metre or of each replacement.</source>
      <translation>Sceglie i lavori di ogni ponte e il loro anno, entro il budget di ogni anno, per ridurre al massimo il rischio. Indicare il costo di un metro quadrato o di ogni sostituzione.</translation>
    </message>
    <message>
      <source>No money goes to a bridge that nobody has inspected. Those that would get works if their estimates held are listed to inspect first. Every bridge that stays in class H is listed with the sum that it needs.</source>
      <translation>Nessuna somma va a un ponte mai ispezionato. Quelli che riceverebbero lavori se le stime fossero confermate sono elencati come da ispezionare prima. Ogni ponte che resta in classe Alta è elencato con la somma necessaria.</translation>
    </message>
    <message>
      <source>wrk_action and wrk_year give a bridge's first work, wrk_cost the total of its works, and wrk_status and wrk_reason say why it is in or out.</source>
      <translation>wrk_action e wrk_year danno il primo intervento di un ponte, wrk_cost il totale dei suoi lavori, e wrk_status e wrk_reason dicono perché è incluso o escluso.</translation>
    </message>
    <message>
      <source>Benefit</source>
      <translation>Beneficio</translation>
    </message>
    <message>
      <source>Benefit if the worst bridges went first</source>
      <translation>Beneficio se si partisse dai ponti peggiori</translation>
    </message>
    <message>
      <source>Greatest possible shortfall from the best benefit, as a fraction</source>
      <translation>Massimo scarto possibile dal beneficio ottimo, come frazione</translation>
    </message>
    <message>
      <source>Expected H bridges in the last year, with the works</source>
      <translation>Ponti attesi in classe Alta nell'ultimo anno, con i lavori</translation>
    </message>
    <message>
      <source>Expected H bridges in the last year, without the works</source>
      <translation>Ponti attesi in classe Alta nell'ultimo anno, senza i lavori</translation>
    </message>
    <message>
      <source>In euro. What a year leaves unspent is not carried on.</source>
      <translation>In euro. Ciò che un anno non spende non passa al successivo.</translation>
    </message>
    <message>
      <source>The class that the works are to lower.</source>
      <translation>La classe che i lavori devono ridurre.</translation>
    </message>
    <message>
      <source>The programme starts in the year of this day.</source>
      <translation>Il programma inizia nell'anno di questo giorno.</translation>
    </message>
    <message>
      <source>Each year has the whole budget.</source>
      <translation>Ogni anno dispone dell'intero budget.</translation>
    </message>
    <message>
      <source>In euro for a square metre of deck. It needs each bridge's length and width.</source>
      <translation>In euro per metro quadrato di impalcato. Richiede lunghezza e larghezza di ogni ponte.</translation>
    </message>
    <message>
      <source>A field or an expression, in euro. Where it is empty, the cost of a square metre applies.</source>
      <translation>Un campo o un'espressione, in euro. Dove è vuoto, vale il costo al metro quadrato.</translation>
    </message>
    <message>
      <source>Empty: repair, rehabilitate, retrofit and replace. To change them, edit the sheet Actions of a programme, and choose that file here.</source>
      <translation>Vuoto: riparazione, risanamento, adeguamento sismico e sostituzione. Per cambiarli, modificare il foglio Interventi di un programma e scegliere qui quel file.</translation>
    </message>
    <message>
      <source>A table with code, action, cost, year and status (estimate, committed or excluded). A row with a year and no status is committed. An exclusion without an action covers all.</source>
      <translation>Una tabella con codice, intervento, costo, anno e stato (stima, impegnato o escluso). Una riga con un anno e senza stato è impegnata. Un'esclusione senza intervento vale per tutti.</translation>
    </message>
    <message>
      <source>How much each bridge counts: a field or an expression. Empty: its length.</source>
      <translation>Quanto conta ogni ponte: un campo o un'espressione. Vuoto: la sua lunghezza.</translation>
    </message>
    <message>
      <source>The harm of a year in each class, from L to H.</source>
      <translation>Il danno di un anno in ogni classe, da Bassa ad Alta.</translation>
    </message>
    <message>
      <source>Of later benefits.</source>
      <translation>Dei benefici futuri.</translation>
    </message>
    <message>
      <source>The years over which benefits are summed.</source>
      <translation>Gli anni su cui si sommano i benefici.</translation>
    </message>
    <message>
      <source>The works, the unfunded H bridges, those to inspect first, and the actions.</source>
      <translation>I lavori, i ponti in classe Alta non finanziati, quelli da ispezionare prima e gli interventi.</translation>
    </message>
    <message>
      <source>The outlook with and without the works, other budgets, and every assumption.</source>
      <translation>La previsione con e senza i lavori, altri budget e tutte le ipotesi.</translation>
    </message>
    <message>
      <source>Give BUDGET, and UNIT_COST or REPLACEMENT_COST. The plugin has no prices of its own.</source>
      <translation>Indicare BUDGET, e UNIT_COST o REPLACEMENT_COST. Il plugin non ha prezzi propri.</translation>
    </message>
    <message>
      <source>Budget for a year</source>
      <translation>Budget annuale</translation>
    </message>
    <message>
      <source>Years</source>
      <translation>Anni</translation>
    </message>
    <message>
      <source>Cost of replacing a square metre</source>
      <translation>Costo di sostituzione al metro quadrato</translation>
    </message>
    <message>
      <source>Cost of replacing each bridge</source>
      <translation>Costo di sostituzione di ogni ponte</translation>
    </message>
    <message>
      <source>Estimates, commitments and exclusions</source>
      <translation>Stime, impegni ed esclusioni</translation>
    </message>
    <message>
      <source>Weight of each bridge</source>
      <translation>Peso di ogni ponte</translation>
    </message>
    <message>
      <source>Programme as a spreadsheet</source>
      <translation>Programma come foglio di calcolo</translation>
    </message>
    <message>
      <source>Class weights</source>
      <translation>Pesi delle classi</translation>
    </message>
    <message>
      <source>Discount (% a year)</source>
      <translation>Tasso di sconto (% annuo)</translation>
    </message>
    <message>
      <source>Years of benefit</source>
      <translation>Anni di beneficio</translation>
    </message>
    <message>
      <source>Plan inspections</source>
      <translation>Pianifica le ispezioni</translation>
    </message>
    <message>
      <source>Orders the first inspections, and optionally the due and special ones, within a budget for each year.</source>
      <translation>Ordina le prime ispezioni e, a scelta, quelle in scadenza e quelle speciali, entro un budget per ogni anno.</translation>
    </message>
    <message>
      <source>cer_rank is 1 for the first, and empty outside the plan. cer_year is the year, and cer_visit the order within it. cer_plan and cer_reason say why each bridge is in or out, and cer_spent is the year's running cost. A year stops at the first bridge that its budget cannot pay for.</source>
      <translation>cer_rank vale 1 per il primo ed è vuoto fuori dal piano. cer_year è l'anno e cer_visit l'ordine nell'anno. cer_plan e cer_reason dicono perché ogni ponte è dentro o fuori, e cer_spent è il costo cumulato dell'anno. Un anno si ferma al primo ponte che il suo budget non copre.</translation>
    </message>
    <message>
      <source>Bridges without a class, a cost or an owner are listed for attention, as are those whose recorded class contradicts their data. If the data have changed since they were classified, the run stops.</source>
      <translation>I ponti senza classe, costo o gestore sono elencati come da verificare, così come quelli la cui classe registrata contraddice i dati. Se i dati sono cambiati dopo la classificazione, l'esecuzione si ferma.</translation>
    </message>
    <message>
      <source>With VISITS, due and special inspections share that budget. Each bridge is listed once, for its next visit. cer_plan is 'unfunded' where a visit is due and does not fit. TEAMS writes cer_team.</source>
      <translation>Con VISITS, le ispezioni in scadenza e quelle speciali condividono quel budget. Ogni ponte compare una volta, per la sua prossima visita. cer_plan è 'unfunded' dove una visita è dovuta ma non rientra nel budget. TEAMS scrive cer_team.</translation>
    </message>
    <message>
      <source>The kinds of visit that share the budget.</source>
      <translation>I tipi di visita che condividono il budget.</translation>
    </message>
    <message>
      <source>A number of bridges, or a sum of money if a cost field is chosen. Empty: rank them all.</source>
      <translation>Un numero di ponti, o una somma di denaro se è scelto un campo del costo. Se vuoto, li ordina tutti.</translation>
    </message>
    <message>
      <source>Each year has the whole budget. What it leaves unspent is not carried on.</source>
      <translation>Ogni anno ha l'intero budget. Quanto non viene speso non passa all'anno successivo.</translation>
    </message>
    <message>
      <source>The cost of inspecting each bridge.</source>
      <translation>Il costo dell'ispezione di ogni ponte.</translation>
    </message>
    <message>
      <source>Takes the cost field from the setup, if none is chosen.</source>
      <translation>Prende il campo del costo dalla configurazione, se non ne è scelto uno.</translation>
    </message>
    <message>
      <source>Puts each year's bridges in the order of their roads, for the visits. Empty: the setup's.</source>
      <translation>Ordina i ponti di ogni anno per strada, per le visite. Vuoto: quello della configurazione.</translation>
    </message>
    <message>
      <source>The order along each road, from values such as 12.35 or 12+350.</source>
      <translation>L'ordine lungo ogni strada, da valori come 12,35 o 12+350.</translation>
    </message>
    <message>
      <source>Splits each year's visits into compact groups of even cost.</source>
      <translation>Divide le visite di ogni anno in gruppi compatti di costo simile.</translation>
    </message>
    <message>
      <source>The last two need the fields detour_km and cut_off.</source>
      <translation>Gli ultimi due richiedono i campi detour_km e cut_off.</translation>
    </message>
    <message>
      <source>To rank by today's probability: the model that classified the bridges.</source>
      <translation>Per ordinare secondo la probabilità di oggi: il modello che ha classificato i ponti.</translation>
    </message>
    <message>
      <source>Bridges for which this is true need no special inspection, as in "special_date" IS NOT NULL. Empty: none has had one.</source>
      <translation>I ponti per cui è vera non richiedono l'ispezione speciale, come in "data_speciale" IS NOT NULL. Vuoto: nessuno l'ha avuta.</translation>
    </message>
    <message>
      <source>Empty: the year of AS_OF.</source>
      <translation>Vuoto: l'anno di AS_OF.</translation>
    </message>
    <message>
      <source>Each owner gets the whole budget.</source>
      <translation>Ogni gestore riceve l'intero budget.</translation>
    </message>
    <message>
      <source>Bridges for which this is true go first, as in "scour" = 'Yes'. They use up the budget.</source>
      <translation>I ponti per cui è vera vanno per primi, come in "scalzamento" = 'Sì'. Consumano il budget.</translation>
    </message>
    <message>
      <source>This share of the budget goes to bridges drawn at random, to keep later training unbiased.</source>
      <translation>Questa quota del budget va a ponti estratti a sorte, per non distorcere gli addestramenti futuri.</translation>
    </message>
    <message>
      <source>The same seed gives the same draw.</source>
      <translation>Lo stesso seme dà la stessa estrazione.</translation>
    </message>
    <message>
      <source>The plan, the bridges that need attention, the date and the model.</source>
      <translation>Il piano, i ponti da verificare, la data e il modello.</translation>
    </message>
    <message>
      <source>Planned bridges without a position, which may be far from their team's others: {count}.</source>
      <translation>Ponti del piano senza posizione, che potrebbero essere lontani dagli altri della squadra: {count}.</translation>
    </message>
    <message>
      <source>Bridges in the plan: {count}. Expected in the High class: {expected}. Among all those not yet inspected: {all}.</source>
      <translation>Ponti nel piano: {count}. Attesi in classe Alta: {expected}. Tra tutti quelli non ancora ispezionati: {all}.</translation>
    </message>
    <message>
      <source>Bridges that need attention, each with its reason: {count}.</source>
      <translation>Ponti da verificare, ciascuno con il suo motivo: {count}.</translation>
    </message>
    <message>
      <source>Bridges that must be included but that the budget does not reach: {count}.</source>
      <translation>Ponti da includere obbligatoriamente per cui il budget non basta: {count}.</translation>
    </message>
    <message>
      <source>Bridges in the plan</source>
      <translation>Ponti nel piano</translation>
    </message>
    <message>
      <source>Expected in the High class, in the plan</source>
      <translation>Attesi in classe Alta, nel piano</translation>
    </message>
    <message>
      <source>Bridges that need attention</source>
      <translation>Ponti da verificare</translation>
    </message>
    <message>
      <source>BUDGET is a number of bridges. To spend it on the costs in '{field}', set BUDGET_IS_MONEY.</source>
      <translation>BUDGET è un numero di ponti. Per spenderlo secondo i costi in '{field}', attiva BUDGET_IS_MONEY.</translation>
    </message>
    <message>
      <source>This RANK_BY needs the field {field}. Find the detours first.</source>
      <translation>Questo RANK_BY richiede il campo {field}. Calcola prima le deviazioni.</translation>
    </message>
    <message>
      <source>Bridges that match MUST_INCLUDE but are already inspected, left out: {count}.</source>
      <translation>Ponti che soddisfano MUST_INCLUDE ma sono già ispezionati, esclusi: {count}.</translation>
    </message>
    <message>
      <source>A kilometre needs its road. Choose ROAD too.</source>
      <translation>La progressiva richiede la sua strada. Scegli anche ROAD.</translation>
    </message>
    <message>
      <source>Each team's visits are in order of rank. Choose ROAD and KM.</source>
      <translation>Le visite di ogni squadra sono in ordine di priorità. Scegli ROAD e KM.</translation>
    </message>
    <message>
      <source>Bridges already inspected, left out: {count}.</source>
      <translation>Ponti già ispezionati, esclusi: {count}.</translation>
    </message>
    <message>
      <source>Cost field</source>
      <translation>Campo del costo</translation>
    </message>
    <message>
      <source>The budget is money</source>
      <translation>Il budget è in denaro</translation>
    </message>
    <message>
      <source>Road field</source>
      <translation>Campo della strada</translation>
    </message>
    <message>
      <source>Kilometre field</source>
      <translation>Campo della progressiva (km)</translation>
    </message>
    <message>
      <source>Teams</source>
      <translation>Squadre</translation>
    </message>
    <message>
      <source>Inspection plan</source>
      <translation>Piano delle ispezioni</translation>
    </message>
    <message>
      <source>Plan as a spreadsheet</source>
      <translation>Piano come foglio di calcolo</translation>
    </message>
    <message>
      <source>Without a cost field, BUDGET is a whole number of bridges.</source>
      <translation>Senza un campo del costo, BUDGET è un numero intero di ponti.</translation>
    </message>
    <message>
      <source>A plan for several years needs a BUDGET for each.</source>
      <translation>Un piano di più anni richiede un BUDGET per ciascuno.</translation>
    </message>
    <message>
      <source>BUDGET_IS_MONEY needs costs. Choose COST, or a cost column in the setup.</source>
      <translation>BUDGET_IS_MONEY richiede i costi. Scegli COST, o una colonna del costo nella configurazione.</translation>
    </message>
    <message>
      <source>Ranked by</source>
      <translation>Ordinato per</translation>
    </message>
    <message>
      <source>MUST_INCLUDE is true for no bridge.</source>
      <translation>MUST_INCLUDE non è vera per nessun ponte.</translation>
    </message>
    <message>
      <source>Rank by</source>
      <translation>Ordina per</translation>
    </message>
    <message>
      <source>Special inspection done</source>
      <translation>Ispezione speciale eseguita</translation>
    </message>
    <message>
      <source>First year</source>
      <translation>Primo anno</translation>
    </message>
    <message>
      <source>One budget for each value of</source>
      <translation>Un budget per ogni valore di</translation>
    </message>
    <message>
      <source>Must include</source>
      <translation>Da includere</translation>
    </message>
    <message>
      <source>Random share</source>
      <translation>Quota casuale</translation>
    </message>
    <message>
      <source>Random seed</source>
      <translation>Seme casuale</translation>
    </message>
    <message>
      <source>From spreadsheet to regional map</source>
      <translation>Dal foglio di calcolo alla mappa regionale</translation>
    </message>
    <message>
      <source>Imports a table of bridges, classifies them, totals them by area and prints a map. The hazard map is needed only for bridges whose PGA is not in the table.</source>
      <translation>Importa una tabella di ponti, li classifica, li riepiloga per area e stampa una mappa. La mappa di pericolosità serve solo per i ponti la cui PGA non è nella tabella.</translation>
    </message>
    <message>
      <source>Train, classify and plan inspections</source>
      <translation>Addestra, classifica e pianifica le ispezioni</translation>
    </message>
    <message>
      <source>Trains a model on the bridges that you have inspected, classifies the others with it, and plans their first inspections.</source>
      <translation>Addestra un modello sui ponti che hai ispezionato, lo usa per classificare gli altri e ne pianifica la prima ispezione.</translation>
    </message>
    <message>
      <source>Retrofit scenario</source>
      <translation>Scenario di adeguamento sismico</translation>
    </message>
    <message>
      <source>Maps the change in cer_score if every bridge met the current seismic rules. Its defects and everything else stay as they are.</source>
      <translation>Mappa la variazione di cer_score se ogni ponte rispettasse le norme sismiche attuali. I difetti e tutto il resto rimangono come sono.</translation>
    </message>
    <message>
      <source>Classify as retrofitted</source>
      <translation>Classifica come adeguati</translation>
    </message>
    <message>
      <source>Print a risk map</source>
      <translation>Stampa una mappa del rischio</translation>
    </message>
    <message>
      <source>Draws the classified bridges on an A4 page, with a legend, counts, a scale bar and the top-ranked.</source>
      <translation>Disegna i ponti classificati su una pagina A4, con legenda, conteggi, barra di scala e i primi in graduatoria.</translation>
    </message>
    <message>
      <source>Given the output of 'Plan inspections', it lists the first bridges of that plan. Otherwise it lists the estimated bridges likeliest to be in the high class.</source>
      <translation>Se riceve il risultato di 'Pianifica le ispezioni', elenca i primi ponti del piano. Altrimenti elenca i ponti stimati con la più alta probabilità di classe alta.</translation>
    </message>
    <message>
      <source>The map is framed on the extent, or else on the areas, or else on the bridges without the few that lie far from the rest. The page counts those left outside.</source>
      <translation>La mappa inquadra l'estensione, o in mancanza le aree, o in mancanza i ponti tranne i pochi lontani da tutti gli altri. La pagina conta quelli rimasti fuori.</translation>
    </message>
    <message>
      <source>Bridges outside the frame</source>
      <translation>Ponti fuori dal riquadro</translation>
    </message>
    <message>
      <source>Polygons to frame the map on, shaded by their expected number of high-class bridges.</source>
      <translation>Poligoni su cui inquadrare la mappa, colorati secondo il numero atteso di ponti in classe alta.</translation>
    </message>
    <message>
      <source>Empty: the name of the risk, as in 'Seismic risk of road bridges'.</source>
      <translation>Vuoto: il nome del rischio, come in 'Rischio sismico dei ponti stradali'.</translation>
    </message>
    <message>
      <source>Empty: the areas, or else the bridges.</source>
      <translation>Vuoto: le aree, o in mancanza i ponti.</translation>
    </message>
    <message>
      <source>How many bridges to number on the map and list beside it.</source>
      <translation>Quanti ponti numerare sulla mappa ed elencare a fianco.</translation>
    </message>
    <message>
      <source>Empty: the first field whose header ends in name.</source>
      <translation>Se vuoto, il primo campo la cui intestazione termina con name.</translation>
    </message>
    <message>
      <source>The sources of your data.</source>
      <translation>Le fonti dei tuoi dati.</translation>
    </message>
    <message>
      <source>In dots per inch.</source>
      <translation>In punti per pollice.</translation>
    </message>
    <message>
      <source>A PDF or a PNG.</source>
      <translation>Un PDF o un PNG.</translation>
    </message>
    <message>
      <source>A .qgz is a project with this layout and its layers. A .qpt is the layout alone, to add to a project of yours.</source>
      <translation>Un file .qgz è un progetto con questo layout e i suoi layer. Un file .qpt è il solo layout, da aggiungere a un proprio progetto.</translation>
    </message>
    <message>
      <source>Areas</source>
      <translation>Aree</translation>
    </message>
    <message>
      <source>Title</source>
      <translation>Titolo</translation>
    </message>
    <message>
      <source>Risk map</source>
      <translation>Mappa del rischio</translation>
    </message>
    <message>
      <source>Layout to edit</source>
      <translation>Layout da modificare</translation>
    </message>
    <message>
      <source>Extent of the map</source>
      <translation>Estensione della mappa</translation>
    </message>
    <message>
      <source>Bridges to list</source>
      <translation>Ponti da elencare</translation>
    </message>
    <message>
      <source>Field that names each area</source>
      <translation>Campo con il nome di ogni area</translation>
    </message>
    <message>
      <source>Credits</source>
      <translation>Fonti</translation>
    </message>
    <message>
      <source>Resolution</source>
      <translation>Risoluzione</translation>
    </message>
    <message>
      <source>Create sample bridges (fictional)</source>
      <translation>Crea ponti di esempio (fittizi)</translation>
    </message>
    <message>
      <source>Creates 600 fictional bridges in central Italy, for trying every tool.</source>
      <translation>Crea 600 ponti fittizi nell'Italia centrale, per provare tutti gli strumenti.</translation>
    </message>
    <message>
      <source>Everything is generated, the PGA too. A quarter have an inspected class in recorded_class, and a few have gaps, as real inventories do.</source>
      <translation>Tutto è generato, anche la PGA. Un quarto ha una classe da ispezione in recorded_class, e alcuni hanno lacune, come negli inventari reali.</translation>
    </message>
    <message>
      <source>Two rounds of fictional inspections, of 2024 and 2025, are there to try 'Add inspections' with.</source>
      <translation>Due campagne di ispezioni fittizie, del 2024 e del 2025, servono a provare 'Aggiungi le ispezioni'.</translation>
    </message>
    <message>
      <source>A table of codes, dates and findings.</source>
      <translation>Una tabella di codici, date ed esiti.</translation>
    </message>
    <message>
      <source>The Level 1 sheets of round 2, with a row for each defect.</source>
      <translation>Le schede di Livello 1 della campagna 2, con una riga per difetto.</translation>
    </message>
    <message>
      <source>Fictional inspections, round {number}</source>
      <translation>Ispezioni fittizie, campagna {number}</translation>
    </message>
    <message>
      <source>Fictional bridges</source>
      <translation>Ponti fittizi</translation>
    </message>
    <message>
      <source>Fictional defects</source>
      <translation>Difetti fittizi</translation>
    </message>
    <message>
      <source>Schedule the next inspections</source>
      <translation>Programma le prossime ispezioni</translation>
    </message>
    <message>
      <source>Gives each bridge the date of its next inspection, from its class and its last inspection.</source>
      <translation>Assegna a ogni ponte la data della prossima ispezione, in base alla classe e all'ultima ispezione.</translation>
    </message>
    <message>
      <source>due_state is overdue, due (within a year), later or never (inspected); or else undated or no_class, where an inspected bridge lacks a date or a class. next_step is what the class calls for, and is provisional unless the class is the overall one and no estimate. special says why a special inspection is needed.</source>
      <translation>due_state vale overdue (scaduta), due (entro un anno), later (più avanti) o never (mai ispezionato); oppure undated o no_class, se a un ponte ispezionato manca la data o la classe. next_step è ciò che la classe richiede, ed è provvisorio a meno che la classe sia quella complessiva e non stimata. special dice perché serve un'ispezione speciale.</translation>
    </message>
    <message>
      <source>The intervals offered are a starting point, not the law. Check them against the decree in force.</source>
      <translation>Gli intervalli proposti sono un punto di partenza, non un obbligo di legge. Verificali sul decreto in vigore.</translation>
    </message>
    <message>
      <source>Bridges overdue</source>
      <translation>Ponti con ispezione scaduta</translation>
    </message>
    <message>
      <source>Bridges due within a year</source>
      <translation>Ponti in scadenza entro un anno</translation>
    </message>
    <message>
      <source>Bridges never inspected</source>
      <translation>Ponti mai ispezionati</translation>
    </message>
    <message>
      <source>Bridges that need a special inspection</source>
      <translation>Ponti che richiedono un'ispezione speciale</translation>
    </message>
    <message>
      <source>The workload by month, the due dates and the special inspections.</source>
      <translation>Il carico di lavoro per mese, le scadenze e le ispezioni speciali.</translation>
    </message>
    <message>
      <source>Next inspections</source>
      <translation>Prossime ispezioni</translation>
    </message>
    <message>
      <source>Calendar as a spreadsheet</source>
      <translation>Calendario come foglio di calcolo</translation>
    </message>
    <message>
      <source>Style classified bridges</source>
      <translation>Applica lo stile ai ponti classificati</translation>
    </message>
    <message>
      <source>Applies the risk style to a classified layer. Its features are not changed.</source>
      <translation>Applica lo stile del rischio a un layer classificato. I suoi elementi non vengono modificati.</translation>
    </message>
    <message>
      <source>Use it to see the cautious class or the probability of H, or as the last step of a model.</source>
      <translation>Usalo per vedere la classe cautelativa o la probabilità di H, o come ultimo passo di un modello.</translation>
    </message>
    <message>
      <source>The output of 'Classify bridges'.</source>
      <translation>Il risultato di 'Classifica i ponti'.</translation>
    </message>
    <message>
      <source>What the colours of the map show.</source>
      <translation>Che cosa mostrano i colori della mappa.</translation>
    </message>
    <message>
      <source>Make it the default style of the file: inside a GeoPackage, or in a .qml beside other files.</source>
      <translation>Lo rende lo stile predefinito del file: dentro un GeoPackage, o in un .qml accanto agli altri file.</translation>
    </message>
    <message>
      <source>Most probable class</source>
      <translation>Classe più probabile</translation>
    </message>
    <message>
      <source>Cautious class</source>
      <translation>Classe cautelativa</translation>
    </message>
    <message>
      <source>Chance of High</source>
      <translation>Probabilità della classe Alta</translation>
    </message>
    <message>
      <source>Colour by</source>
      <translation>Colora per</translation>
    </message>
    <message>
      <source>Save the style with the file</source>
      <translation>Salva lo stile con il file</translation>
    </message>
    <message>
      <source>INPUT has no geometry. Only a layer with geometry can be styled.</source>
      <translation>INPUT non ha geometria. Lo stile si applica solo a un layer con geometria.</translation>
    </message>
    <message>
      <source>exp_l to exp_h are the expected numbers of bridges in each class: sums of probabilities. Rely on them, as the counts by most probable class, n_l to n_h, miss many H bridges. share_l to share_h and mean_score are of the bridges with a class; n_unknown counts the others, and n_recorded those with the owner's own class.</source>
      <translation>I campi da exp_l a exp_h sono i numeri attesi di ponti in ogni classe: somme di probabilità. Affidati a questi, perché i conteggi per classe più probabile, da n_l a n_h, trascurano molti ponti H. I campi da share_l a share_h e mean_score riguardano i ponti con una classe; n_unknown conta gli altri, e n_recorded quelli con la classe del gestore.</translation>
    </message>
    <message>
      <source>Expected number of High bridges</source>
      <translation>Numero atteso di ponti in classe Alta</translation>
    </message>
    <message>
      <source>Expected share of High bridges</source>
      <translation>Quota attesa di ponti in classe Alta</translation>
    </message>
    <message>
      <source>Mean level</source>
      <translation>Livello medio</translation>
    </message>
    <message>
      <source>Summarise by area</source>
      <translation>Riepiloga per area</translation>
    </message>
    <message>
      <source>Totals the classified bridges in each polygon, and maps the expected number in class H.</source>
      <translation>Somma i ponti classificati in ogni poligono, e mappa il numero atteso in classe H.</translation>
    </message>
    <message>
      <source>A bridge on a border counts once, in the first of its areas. The log counts the bridges outside every area. An area with no bridges is hatched.</source>
      <translation>Un ponte su un confine conta una volta, nella prima delle sue aree. Il log conta i ponti fuori da tutte le aree. Un'area senza ponti è tratteggiata.</translation>
    </message>
    <message>
      <source>Polygons in any CRS, such as provinces.</source>
      <translation>Poligoni in qualsiasi SR, ad esempio le province.</translation>
    </message>
    <message>
      <source>Every area, with its totals.</source>
      <translation>Tutte le aree, con i loro totali.</translation>
    </message>
    <message>
      <source>Summarise by a field</source>
      <translation>Riepiloga per campo</translation>
    </message>
    <message>
      <source>Totals the classified bridges for each value of one of your fields, such as the road or the municipality. It needs no positions.</source>
      <translation>Somma i ponti classificati per ogni valore di un tuo campo, come la strada o il comune. Non richiede le posizioni.</translation>
    </message>
    <message>
      <source>Values that differ only in case, spaces or accents are one row. The last row, with an empty value, holds the bridges that have none. worst, worst_cls and worst_scr describe the bridge with the highest score.</source>
      <translation>I valori che differiscono solo per maiuscole, spazi o accenti formano una sola riga. L'ultima riga, con il valore vuoto, raccoglie i ponti che non ne hanno. worst, worst_cls e worst_scr descrivono il ponte con il punteggio più alto.</translation>
    </message>
    <message>
      <source>Such as the road, the municipality or the owner.</source>
      <translation>Per esempio la strada, il comune o il gestore.</translation>
    </message>
    <message>
      <source>A table with a row for each value.</source>
      <translation>Una tabella con una riga per ogni valore.</translation>
    </message>
    <message>
      <source>Summarise by road</source>
      <translation>Riepiloga per strada</translation>
    </message>
    <message>
      <source>Totals the classified bridges along each road, or each stretch of it, and names the worst.</source>
      <translation>Somma i ponti classificati lungo ogni strada, o ogni suo tratto, e indica il peggiore.</translation>
    </message>
    <message>
      <source>Each feature is one road, so dissolve a network by road name first. A bridge counts once, on the nearest road within the distance. worst, worst_cls and worst_scr describe the bridge with the highest score.</source>
      <translation>Ogni elemento è una strada, quindi dissolvi prima la rete per nome della strada. Un ponte conta una volta, sulla strada più vicina entro la distanza. worst, worst_cls e worst_scr descrivono il ponte con il punteggio più alto.</translation>
    </message>
    <message>
      <source>Lines in any CRS.</source>
      <translation>Linee in qualsiasi SR.</translation>
    </message>
    <message>
      <source>On the ground, whatever the CRS. A bridge farther from every road is only reported.</source>
      <translation>Distanza reale, qualunque sia il SR. Un ponte più lontano da ogni strada è solo segnalato.</translation>
    </message>
    <message>
      <source>Cuts each road into stretches from its start. Empty: whole roads.</source>
      <translation>Divide ogni strada in tratti a partire dall'inizio. Se vuoto, strade intere.</translation>
    </message>
    <message>
      <source>Every road or stretch, with totals.</source>
      <translation>Tutte le strade o i tratti, con i totali.</translation>
    </message>
    <message>
      <source>Bridges with nothing in '{field}', totalled in the last row: {count}.</source>
      <translation>Ponti senza valore in '{field}', sommati nell'ultima riga: {count}.</translation>
    </message>
    <message>
      <source>Bridges beyond DISTANCE from every road: {count}.</source>
      <translation>Ponti oltre DISTANCE da ogni strada: {count}.</translation>
    </message>
    <message>
      <source>Risk by area</source>
      <translation>Rischio per area</translation>
    </message>
    <message>
      <source>Field to total by</source>
      <translation>Campo per cui sommare</translation>
    </message>
    <message>
      <source>Risk by value</source>
      <translation>Rischio per valore</translation>
    </message>
    <message>
      <source>FIELD ('{field}') has the name of a field of the totals. Rename yours.</source>
      <translation>FIELD ('{field}') ha il nome di un campo dei totali. Rinomina il tuo.</translation>
    </message>
    <message>
      <source>Length of a stretch (m)</source>
      <translation>Lunghezza di un tratto (m)</translation>
    </message>
    <message>
      <source>Risk by road</source>
      <translation>Rischio per strada</translation>
    </message>
    <message>
      <source>STRETCH is too short. It is in metres: 5000 for 5 km.</source>
      <translation>STRETCH è troppo corto. È in metri: 5000 per 5 km.</translation>
    </message>
    <message>
      <source>its folder does not exist, or it is a folder itself</source>
      <translation>la cartella non esiste, o il nome è quello di una cartella</translation>
    </message>
    <message>
      <source>Update everything</source>
      <translation>Aggiorna tutto</translation>
    </message>
    <message>
      <source>From the census and all the inspections so far, gives the classes, the visits, the due dates, the forecast, a map and a report for the council. With a budget for works, it also gives their programme.</source>
      <translation>Dal censimento e da tutte le ispezioni svolte ricava le classi, le visite, le scadenze, la previsione, una mappa e una relazione per il consiglio. Con un budget per i lavori, ne dà anche il programma.</translation>
    </message>
    <message>
      <source>Each run makes a dated folder inside the results folder, and is compared with the previous one. One layer loads: right-click it and open Styles to change what it shows. It plans by the highest of each bridge's classes.</source>
      <translation>Ogni esecuzione crea una cartella datata nella cartella dei risultati, ed è confrontata con la precedente. Si carica un solo layer: clic destro e Stili per cambiare ciò che mostra. Pianifica secondo la più alta delle classi di ogni ponte.</translation>
    </message>
    <message>
      <source>Empty: the last earlier run in the results folder.</source>
      <translation>Vuoto: l'ultima esecuzione precedente nella cartella dei risultati.</translation>
    </message>
    <message>
      <source>In euro. Empty: no programme of works. It needs one of the two costs.</source>
      <translation>In euro. Vuoto: nessun programma dei lavori. Richiede uno dei due costi.</translation>
    </message>
    <message>
      <source>Give the same folder every year. Earlier results are never replaced.</source>
      <translation>Indica ogni anno la stessa cartella. I risultati precedenti non sono mai sostituiti.</translation>
    </message>
    <message>
      <source>Earlier results</source>
      <translation>Risultati precedenti</translation>
    </message>
    <message>
      <source>Budget for a year's works</source>
      <translation>Budget annuo per i lavori</translation>
    </message>
    <message>
      <source>Results folder</source>
      <translation>Cartella dei risultati</translation>
    </message>
    <message>
      <source>Results as of {date}, in {path}.</source>
      <translation>Risultati al {date}, in {path}.</translation>
    </message>
    <message>
      <source>Tables of inspections: {count}.</source>
      <translation>Tabelle di ispezioni: {count}.</translation>
    </message>
    <message>
      <source>Warnings and a summary follow. The details go to {file}.</source>
      <translation>Seguono gli avvisi e un riepilogo. I dettagli sono in {file}.</translation>
    </message>
    <message>
      <source>The earlier results had {earlier} inspections, and these have {current}. Give all the tables so far in INSPECTIONS, or the classes lose their findings.</source>
      <translation>I risultati precedenti avevano {earlier} ispezioni, questi ne hanno {current}. Indica in INSPECTIONS tutte le tabelle, altrimenti le classi ne perdono gli esiti.</translation>
    </message>
    <message>
      <source>The estimates come from a model that learnt from US bridges and applies the tables of Italy's Guidelines. It has not been tested on inspected Italian bridges.</source>
      <translation>Le stime vengono da un modello che ha imparato da ponti statunitensi e applica le tabelle delle Linee guida. Non è stato verificato su ponti italiani ispezionati.</translation>
    </message>
    <message>
      <source>Report for the council, as of {date}</source>
      <translation>Relazione per il consiglio, al {date}</translation>
    </message>
    <message>
      <source>Probability of High</source>
      <translation>Probabilità di Alta</translation>
    </message>
    <message>
      <source>Due dates</source>
      <translation>Scadenze</translation>
    </message>
    <message>
      <source>Works</source>
      <translation>Lavori</translation>
    </message>
    <message>
      <source>Changes</source>
      <translation>Variazioni</translation>
    </message>
    <message>
      <source>Warnings: {count}. See {file}.</source>
      <translation>Avvisi: {count}. Vedi {file}.</translation>
    </message>
    <message>
      <source>The results are in {path}.</source>
      <translation>I risultati sono in {path}.</translation>
    </message>
    <message>
      <source>Summary</source>
      <translation>Riepilogo</translation>
    </message>
    <message>
      <source>Years of the forecast</source>
      <translation>Anni della previsione</translation>
    </message>
    <message>
      <source>Years of works</source>
      <translation>Anni di lavori</translation>
    </message>
    <message>
      <source>Budget for a year's visits</source>
      <translation>Budget annuo per le visite</translation>
    </message>
    <message>
      <source>Folder of this run</source>
      <translation>Cartella di questa esecuzione</translation>
    </message>
    <message>
      <source>Report for the council</source>
      <translation>Relazione per il consiglio</translation>
    </message>
    <message>
      <source>Choose a folder for the results in OUTPUT_DIRECTORY.</source>
      <translation>Scegli una cartella per i risultati in OUTPUT_DIRECTORY.</translation>
    </message>
    <message>
      <source>WORKS_BUDGET needs OUTPUT_DIRECTORY, and UNIT_COST or REPLACEMENT_COST.</source>
      <translation>WORKS_BUDGET richiede OUTPUT_DIRECTORY, e UNIT_COST o REPLACEMENT_COST.</translation>
    </message>
    <message>
      <source>Compared with: {name}.</source>
      <translation>Confronto con: {name}.</translation>
    </message>
    <message>
      <source>Left out: {part}. {reason}</source>
      <translation>Omesso: {part}. {reason}</translation>
    </message>
    <message>
      <source>The name of the map must end in .pdf or .png.</source>
      <translation>Il nome della mappa deve terminare con .pdf o .png.</translation>
    </message>
    <message>
      <source>The state of our bridges</source>
      <translation>Lo stato dei nostri ponti</translation>
    </message>
    <message>
      <source>No bridge has a position.</source>
      <translation>Nessun ponte ha una posizione.</translation>
    </message>
    <message>
      <source>The name of {name} must end in {suffixes}. Its value is '{value}'.</source>
      <translation>Il nome di {name} deve terminare con {suffixes}. Il suo valore è '{value}'.</translation>
    </message>
    <message>
      <source>{name} ('{value}') must start with a letter and hold only letters, digits and underscores.</source>
      <translation>{name} ('{value}') deve iniziare con una lettera e contenere solo lettere, cifre e trattini bassi.</translation>
    </message>
    <message>
      <source>{name} must be one of: {names}. Its value is '{value}'.</source>
      <translation>{name} deve essere uno tra: {names}. Il suo valore è '{value}'.</translation>
    </message>
    <message>
      <source>{name} ('{layer}') must be a layer of lines.</source>
      <translation>{name} ('{layer}') deve essere un layer di linee.</translation>
    </message>
    <message>
      <source>{name} ('{layer}') must be a layer of polygons.</source>
      <translation>{name} ('{layer}') deve essere un layer di poligoni.</translation>
    </message>
    <message>
      <source>QGIS cannot convert from {source} to {target}.</source>
      <translation>QGIS non riesce a convertire da {source} a {target}.</translation>
    </message>
    <message>
      <source>{name} has no geometry. For a table with coordinates, import it first.</source>
      <translation>{name} non ha geometria. Se è una tabella con coordinate, importala prima.</translation>
    </message>
    <message>
      <source>{name} has no CRS. Give it one with 'Assign projection'.</source>
      <translation>{name} non ha un SR. Assegnalo con 'Assegna proiezione'.</translation>
    </message>
    <message>
      <source>The layer changed while it was being read. Save a copy, and use that.</source>
      <translation>Il layer è cambiato durante la lettura. Salvane una copia e usa quella.</translation>
    </message>
    <message>
      <source>{name} cannot be '{text}'. Give a file, or a table as file.gpkg|layername=table.</source>
      <translation>{name} non può essere '{text}'. Indica un file, o una tabella come file.gpkg|layername=tabella.</translation>
    </message>
    <message>
      <source>{name}, if not found by its header</source>
      <translation>{name}, se non riconosciuta dall'intestazione</translation>
    </message>
    <message>
      <source>{algorithm} has no parameter '{key}'.</source>
      <translation>{algorithm} non ha il parametro '{key}'.</translation>
    </message>
    <message>
      <source>Did you mean {key}?</source>
      <translation>Intendevi {key}?</translation>
    </message>
    <message>
      <source>Its parameters are: {keys}.</source>
      <translation>I suoi parametri sono: {keys}.</translation>
    </message>
    <message>
      <source>Open the step '{step}' in the modeler, correct it, and save the model.</source>
      <translation>Apri il passaggio '{step}' nel modellatore, correggilo e salva il modello.</translation>
    </message>
    <message>
      <source>The result is a screening estimate of the risk that it names, not the statutory class.</source>
      <translation>Il risultato è una stima preliminare del rischio indicato, non la classe di attenzione prevista dalla norma.</translation>
    </message>
    <message>
      <source>The built-in model was trained on the recorded facts of bridges in the 2022 US National Bridge Inventory, and applies the tables of Italy's Guidelines. It has not been tested on inspected Italian bridges. Unless they are given, it assumes a 50% chance of soil C to E, 5% of topography T4, 30% of salts, and 10% of Gerber joints in beams of several spans that are not continuous.</source>
      <translation>Il modello integrato è stato addestrato sui dati registrati dei ponti del National Bridge Inventory statunitense del 2022, e applica le tabelle delle Linee guida italiane. Non è stato verificato su ponti italiani ispezionati. Se non sono indicati, assume una probabilità del 50% per il sottosuolo da C a E, del 5% per la topografia T4, del 30% per i sali e del 10% per le selle Gerber nelle travate non continue a più campate.</translation>
    </message>
    <message>
      <source>The likely number of H bridges, exp_h_min to exp_h_max, is a 90% interval. It is wide because the model's errors are shared within a region; recorded classes add no uncertainty. It was calibrated on US states, and does not allow for a wrong assumption about the soil.</source>
      <translation>Il numero probabile di ponti in classe Alta, da exp_h_min a exp_h_max, è un intervallo al 90%. È ampio perché gli errori del modello sono comuni a una stessa regione; le classi registrate non aggiungono incertezza. È stato calibrato su stati degli USA e non tiene conto di un'ipotesi errata sul sottosuolo.</translation>
    </message>
    <message>
      <source>Bridges counted</source>
      <translation>Ponti contati</translation>
    </message>
    <message>
      <source>Bridges outside every area or far from every road</source>
      <translation>Ponti fuori da tutte le aree o lontani da ogni strada</translation>
    </message>
    <message>
      <source>Bridges without a place</source>
      <translation>Ponti senza posizione</translation>
    </message>
    <message>
      <source>Bridges imported</source>
      <translation>Ponti importati</translation>
    </message>
    <message>
      <source>Bridges without a position</source>
      <translation>Ponti senza posizione</translation>
    </message>
    <message>
      <source>Every input feature, with the result fields.</source>
      <translation>Tutti gli elementi in ingresso, con i campi del risultato.</translation>
    </message>
    <message>
      <source>A file saved by 'Train a model'. Leave it empty for the built-in model.</source>
      <translation>Un file salvato da 'Addestra un modello'. Lascia vuoto per usare il modello integrato.</translation>
    </message>
    <message>
      <source>A rulebook file that corrects the Guidelines' tables or adds to them. No training is needed. Empty: the model's own rulebook.</source>
      <translation>Un file di regole che corregge o integra le tabelle delle Linee guida. Non serve addestrare. Vuoto: le regole del modello.</translation>
    </message>
    <message>
      <source>The start of the result fields' names: cer for the seismic class, csr for the structural one, top for the highest. Empty: the layer's only results, else those of its plan, else cer.</source>
      <translation>L'inizio dei nomi dei campi dei risultati: cer per la classe sismica, csr per quella strutturale, top per la più alta. Vuoto: gli unici risultati del layer, altrimenti quelli del suo piano, altrimenti cer.</translation>
    </message>
    <message>
      <source>Empty: the one in the setup, or a field with a header such as code or id.</source>
      <translation>Vuoto: quello della configurazione, o un campo con un'intestazione come codice o id.</translation>
    </message>
    <message>
      <source>Empty: a field headed name or id, or else the feature's number.</source>
      <translation>Se vuoto, un campo intestato nome o id, altrimenti il numero dell'elemento.</translation>
    </message>
    <message>
      <source>The name to print. Empty: the one that 'Classify bridges' saved with the layer.</source>
      <translation>Il nome da stampare. Se vuoto, quello che 'Classifica i ponti' ha salvato con il layer.</translation>
    </message>
    <message>
      <source>A file saved by 'Set up an inventory' or 'Check an inventory'. Empty: the setup that the layer carries, if any. Any other parameter that you fill in wins over it.</source>
      <translation>Un file salvato da 'Configura un inventario' o da 'Controlla un inventario'. Se vuoto: la configurazione che il layer porta con sé, se ne ha una. Ogni altro parametro compilato prevale su di essa.</translation>
    </message>
    <message>
      <source>With auto, the unit in the header or else g; values that look like another unit stop the run.</source>
      <translation>Con auto, l'unità dell'intestazione o altrimenti g; valori che sembrano in un'altra unità fermano l'esecuzione.</translation>
    </message>
    <message>
      <source>A table of your own words and codes, with the fields attribute, value and means.</source>
      <translation>Una tabella dei tuoi termini e codici, con i campi attribute, value e means.</translation>
    </message>
    <message>
      <source>An inspection due before this day is overdue.</source>
      <translation>Un'ispezione prevista prima di questo giorno è scaduta.</translation>
    </message>
    <message>
      <source>A starting point, not the law. Five numbers alone will do too.</source>
      <translation>Un punto di partenza, non un obbligo di legge. Bastano anche cinque numeri.</translation>
    </message>
    <message>
      <source>The census's own dates. Empty: a field with a header such as 'Last inspection'. The dates from 'Add inspections' always count too.</source>
      <translation>Le date del censimento. Vuoto: un campo con un'intestazione come 'Ultima ispezione'. Le date di 'Aggiungi le ispezioni' contano sempre.</translation>
    </message>
    <message>
      <source>Your own fields to show beside each bridge's code and name.</source>
      <translation>I tuoi campi da mostrare accanto al codice e al nome di ogni ponte.</translation>
    </message>
    <message>
      <source>A layer without a plan gives all its bridges. To pick your own, select them and tick 'Selected features only'.</source>
      <translation>Da un layer senza piano si prendono tutti i ponti. Per sceglierli, selezionarli e spuntare 'Solo elementi selezionati'.</translation>
    </message>
    <message>
      <source>For a plan of several years. Empty: its first year.</source>
      <translation>Per un piano pluriennale. Vuoto: il primo anno.</translation>
    </message>
    <message>
      <source>Roads, towns or a base map, drawn in their own style. The first is on top.</source>
      <translation>Strade, centri abitati o una carta di base, disegnati con il loro stile. Il primo sta sopra.</translation>
    </message>
    <message>
      <source>A picture for the top right corner.</source>
      <translation>Un'immagine per l'angolo in alto a destra.</translation>
    </message>
    <message>
      <source>One feature for each bridge: points, lines, polygons or a plain table.</source>
      <translation>Un elemento per ogni ponte: punti, linee, poligoni o una semplice tabella.</translation>
    </message>
    <message>
      <source>The prefix of a scenario, or of a class that your own rulebook adds.</source>
      <translation>Il prefisso di uno scenario, o di una classe aggiunta dalle tue regole.</translation>
    </message>
    <message>
      <source>As of (empty: today)</source>
      <translation>Data di riferimento (vuoto: oggi)</translation>
    </message>
    <message>
      <source>Months between inspections, from Low (L) to High (H)</source>
      <translation>Mesi tra le ispezioni, da Bassa (L) ad Alta (H)</translation>
    </message>
    <message>
      <source>A field, a constant or an expression. Empty: found by its header.</source>
      <translation>Un campo, una costante o un'espressione. Se vuoto, è riconosciuto dall'intestazione.</translation>
    </message>
    <message>
      <source>Those in the inspection plan</source>
      <translation>Quelli del piano delle ispezioni</translation>
    </message>
    <message>
      <source>All</source>
      <translation>Tutti</translation>
    </message>
    <message>
      <source>Report</source>
      <translation>Rapporto</translation>
    </message>
    <message>
      <source>Model (empty: built-in)</source>
      <translation>Modello (vuoto: integrato)</translation>
    </message>
    <message>
      <source>Setup</source>
      <translation>Configurazione</translation>
    </message>
    <message>
      <source>Which class (the prefix of its fields)</source>
      <translation>Quale classe (il prefisso dei suoi campi)</translation>
    </message>
    <message>
      <source>Field of the bridges' codes</source>
      <translation>Campo dei codici dei ponti</translation>
    </message>
    <message>
      <source>Unit of PGA</source>
      <translation>Unità della PGA</translation>
    </message>
    <message>
      <source>Your own words</source>
      <translation>Tabella dei tuoi termini</translation>
    </message>
    <message>
      <source>Year of the plan</source>
      <translation>Anno del piano</translation>
    </message>
    <message>
      <source>Background layers</source>
      <translation>Layer di sfondo</translation>
    </message>
    <message>
      <source>Logo</source>
      <translation>Logo</translation>
    </message>
    <message>
      <source>All files</source>
      <translation>Tutti i file</translation>
    </message>
    <message>
      <source>Your own rulebook</source>
      <translation>Le tue regole</translation>
    </message>
    <message>
      <source>Other results to age, instead of the class</source>
      <translation>Altri risultati da prevedere, al posto della classe</translation>
    </message>
    <message>
      <source>Field that names each bridge</source>
      <translation>Campo con il nome di ogni ponte</translation>
    </message>
    <message>
      <source>Name of the model</source>
      <translation>Nome del modello</translation>
    </message>
    <message>
      <source>Date of the last inspection</source>
      <translation>Data dell'ultima ispezione</translation>
    </message>
    <message>
      <source>Fields for the spreadsheet</source>
      <translation>Campi per il foglio di calcolo</translation>
    </message>
    <message>
      <source>Which bridges</source>
      <translation>Quali ponti</translation>
    </message>
    <message>
      <source>Pictures</source>
      <translation>Immagini</translation>
    </message>
    <message>
      <source>Values: {values}.</source>
      <translation>Valori: {values}.</translation>
    </message>
    <message>
      <source>Hazard map (for Italy, {file} from {page})</source>
      <translation>Mappa di pericolosità (per l'Italia, {file} da {page})</translation>
    </message>
    <message>
      <source>the field '{field}'</source>
      <translation>il campo '{field}'</translation>
    </message>
    <message>
      <source>the expression {text}</source>
      <translation>l'espressione {text}</translation>
    </message>
    <message>
      <source>the field '{field}', by the labels of its codes</source>
      <translation>il campo '{field}', secondo le etichette dei suoi codici</translation>
    </message>
    <message>
      <source>{name}: '{text}' is not a field, a value or a valid expression ({reason}).</source>
      <translation>{name}: '{text}' non è un campo, un valore o un'espressione valida ({reason}).</translation>
    </message>
    <message>
      <source>{name}: the expression failed: {reason}</source>
      <translation>{name}: errore nell'espressione: {reason}</translation>
    </message>
    <message>
      <source>Read the bridges</source>
      <translation>Lettura dei ponti</translation>
    </message>
    <message>
      <source>What-if needs current results, and the model that gave them.</source>
      <translation>Per le ipotesi servono risultati aggiornati e il modello che li ha prodotti.</translation>
    </message>
    <message>
      <source>History</source>
      <translation>Storia</translation>
    </message>
    <message>
      <source>Outlook</source>
      <translation>Prospettive</translation>
    </message>
    <message>
      <source>What if?</source>
      <translation>E se…?</translation>
    </message>
    <message>
      <source>Print the sheet</source>
      <translation>Stampa la scheda</translation>
    </message>
    <message>
      <source>Back to the data</source>
      <translation>Torna ai dati</translation>
    </message>
    <message>
      <source>The lower bars show the answer. No data are changed.</source>
      <translation>La risposta è nelle barre inferiori. I dati non cambiano.</translation>
    </message>
    <message>
      <source>No results yet. See Start.</source>
      <translation>Ancora nessun risultato. Vai su Inizio.</translation>
    </message>
    <message>
      <source>Click a bridge on the map, or search for it in Overview.</source>
      <translation>Clicca un ponte sulla mappa, o cercalo in Panoramica.</translation>
    </message>
    <message>
      <source>Out of date: this bridge was edited after it was classified.</source>
      <translation>Non aggiornato: questo ponte è stato modificato dopo la classificazione.</translation>
    </message>
    <message>
      <source>out of date</source>
      <translation>non aggiornata</translation>
    </message>
    <message>
      <source>(unknown)</source>
      <translation>(non noto)</translation>
    </message>
    <message>
      <source>Notes on the data: {notes}.</source>
      <translation>Note sui dati: {notes}.</translation>
    </message>
    <message>
      <source>Defects found on {day}</source>
      <translation>Difetti rilevati il {day}</translation>
    </message>
    <message>
      <source>Photographs</source>
      <translation>Fotografie</translation>
    </message>
    <message>
      <source>{date}, overdue</source>
      <translation>{date}, scaduta</translation>
    </message>
    <message>
      <source>Next due</source>
      <translation>Prossima</translation>
    </message>
    <message>
      <source>Most probably {name}. Probability of High: {percentage}.</source>
      <translation>Classe più probabile: {name}. Probabilità di Alta: {percentage}.</translation>
    </message>
    <message>
      <source>The layer has no plan. Update makes one.</source>
      <translation>Il layer non ha un piano. Lo crea Aggiorna.</translation>
    </message>
    <message>
      <source>Since the previous results</source>
      <translation>Rispetto ai risultati precedenti</translation>
    </message>
    <message>
      <source>Most useful to know: {fact}.</source>
      <translation>Il dato più utile: {fact}.</translation>
    </message>
    <message>
      <source>Planned for</source>
      <translation>In programma nel</translation>
    </message>
    <message>
      <source>No inspection has been added for this bridge.</source>
      <translation>Per questo ponte non è stata aggiunta alcuna ispezione.</translation>
    </message>
    <message>
      <source>{count} bridges. In class High: {high}.</source>
      <translation>{count} ponti. In classe Alta: {high}.</translation>
    </message>
    <message>
      <source>By their most probable class.</source>
      <translation>Secondo la classe più probabile.</translation>
    </message>
    <message>
      <source>The sum of the probabilities.</source>
      <translation>La somma delle probabilità.</translation>
    </message>
    <message>
      <source>Search by code or name</source>
      <translation>Cerca per codice o nome</translation>
    </message>
    <message>
      <source>No bridge.</source>
      <translation>Nessun ponte.</translation>
    </message>
    <message>
      <source>The first {shown} of {count}:</source>
      <translation>I primi {shown} di {count}:</translation>
    </message>
    <message>
      <source>Expected</source>
      <translation>Attesi</translation>
    </message>
    <message>
      <source>Out of date</source>
      <translation>Non aggiornati</translation>
    </message>
    <message>
      <source>Reading…</source>
      <translation>Lettura in corso…</translation>
    </message>
    <message>
      <source>What the map shows</source>
      <translation>Che cosa mostra la mappa</translation>
    </message>
    <message>
      <source>Start</source>
      <translation>Inizio</translation>
    </message>
    <message>
      <source>Overview</source>
      <translation>Panoramica</translation>
    </message>
    <message>
      <source>Cancel</source>
      <translation>Annulla</translation>
    </message>
    <message>
      <source>Bridge Risk panel</source>
      <translation>Pannello di Bridge Risk</translation>
    </message>
    <message>
      <source>Updated. Warnings to read: {count}.</source>
      <translation>Aggiornato. Avvisi da leggere: {count}.</translation>
    </message>
    <message>
      <source>Out of date: bridges edited since they were classified: {count}. Make the change in the inventory or in an inspection table, and press Update.</source>
      <translation>Risultati non aggiornati. Ponti modificati dopo la classificazione: {count}. Riporta la modifica nell'inventario o in una tabella di ispezioni e premi Aggiorna.</translation>
    </message>
    <message>
      <source>Reading was cancelled. Reopen the panel to try again.</source>
      <translation>La lettura è stata annullata. Riapri il pannello per riprovare.</translation>
    </message>
    <message>
      <source>Out of date: the inputs have changed since. Press Update.</source>
      <translation>Risultati non aggiornati: i dati sono cambiati. Premi Aggiorna.</translation>
    </message>
    <message>
      <source>The layer has unsaved edits, which its classes do not reflect.</source>
      <translation>Il layer ha modifiche non salvate, di cui le classi non tengono conto.</translation>
    </message>
    <message>
      <source>The layer has a filter: only its bridges are counted.</source>
      <translation>Il layer ha un filtro: sono contati solo i ponti filtrati.</translation>
    </message>
    <message>
      <source>Nothing shows that these classes are up to date.</source>
      <translation>Nulla dimostra che queste classi siano aggiornate.</translation>
    </message>
    <message>
      <source>Save the edits of '{layer}' first.</source>
      <translation>Salva prima le modifiche di '{layer}'.</translation>
    </message>
    <message>
      <source>This layer is not that of the last update.</source>
      <translation>Questo layer non è quello dell'ultimo aggiornamento.</translation>
    </message>
    <message>
      <source>Bridge Risk results</source>
      <translation>Risultati Bridge Risk</translation>
    </message>
    <message>
      <source>Field kit</source>
      <translation>Kit da campo</translation>
    </message>
    <message>
      <source>{name}. Press Update after others have edited it.</source>
      <translation>{name}. Premi Aggiorna dopo che altri lo hanno modificato.</translation>
    </message>
    <message>
      <source>The kit is ready. Once it is filled in, add its inspections.gpkg as a table.</source>
      <translation>Il kit è pronto. Una volta compilato, aggiungi il suo inspections.gpkg come tabella.</translation>
    </message>
    <message>
      <source>Choose a folder for the results.</source>
      <translation>Scegli una cartella per i risultati.</translation>
    </message>
    <message>
      <source>Inventory</source>
      <translation>Inventario</translation>
    </message>
    <message>
      <source>Inspections (optional)</source>
      <translation>Ispezioni (facoltative)</translation>
    </message>
    <message>
      <source>Budget (optional)</source>
      <translation>Budget (facoltativo)</translation>
    </message>
    <message>
      <source>Results</source>
      <translation>Risultati</translation>
    </message>
    <message>
      <source>Last update</source>
      <translation>Ultimo aggiornamento</translation>
    </message>
    <message>
      <source>Update</source>
      <translation>Aggiorna</translation>
    </message>
    <message>
      <source>Council's report</source>
      <translation>Relazione al consiglio</translation>
    </message>
    <message>
      <source>Try the sample</source>
      <translation>Prova l'esempio</translation>
    </message>
    <message>
      <source>Remove</source>
      <translation>Rimuovi</translation>
    </message>
    <message>
      <source>Open the results' folder</source>
      <translation>Apri la cartella dei risultati</translation>
    </message>
    <message>
      <source>Your own model</source>
      <translation>Un modello tuo</translation>
    </message>
    <message>
      <source>Train</source>
      <translation>Addestra</translation>
    </message>
    <message>
      <source>Use the new model</source>
      <translation>Usa il nuovo modello</translation>
    </message>
    <message>
      <source>Use the built-in model</source>
      <translation>Usa il modello integrato</translation>
    </message>
    <message>
      <source>{path} is no longer there. Choose it again.</source>
      <translation>{path} non c'è più. Sceglilo di nuovo.</translation>
    </message>
    <message>
      <source>A spreadsheet or a layer with a row for each bridge. It is only read.</source>
      <translation>Un foglio di calcolo o un layer con una riga per ponte. Viene solo letto.</translation>
    </message>
    <message>
      <source>A layer of the project</source>
      <translation>Un layer del progetto</translation>
    </message>
    <message>
      <source>{risk}: recorded for {count} bridges, enough to try a model of your own.</source>
      <translation>{risk}: dato registrato per {count} ponti, abbastanza per provare un modello tuo.</translation>
    </message>
    <message>
      <source>Add a table</source>
      <translation>Aggiungi tabella</translation>
    </message>
    <message>
      <source>Choose and set up</source>
      <translation>Scegli e configura</translation>
    </message>
    <message>
      <source>Visits a year</source>
      <translation>Visite all'anno</translation>
    </message>
    <message>
      <source>no limit</source>
      <translation>senza limite</translation>
    </message>
    <message>
      <source>Works a year (€)</source>
      <translation>Lavori all'anno (€)</translation>
    </message>
    <message>
      <source>no programme</source>
      <translation>nessun programma</translation>
    </message>
    <message>
      <source>New deck (€/m²)</source>
      <translation>Ricostruzione (€/m²)</translation>
    </message>
    <message>
      <source>Change folder</source>
      <translation>Cambia cartella</translation>
    </message>
    <message>
      <source>More options</source>
      <translation>Altre opzioni</translation>
    </message>
    <message>
      <source>Each update is kept, in a dated folder of '{name}'.</source>
      <translation>Ogni aggiornamento resta in una cartella datata di '{name}'.</translation>
    </message>
    <message>
      <source>Each update is kept, in a dated folder.</source>
      <translation>Ogni aggiornamento resta in una cartella datata.</translation>
    </message>
    <message>
      <source>A works programme needs the cost of a square metre of new deck.</source>
      <translation>Per il programma dei lavori serve il costo di ricostruzione al metro quadrato.</translation>
    </message>
    <message>
      <source>Last training: {advice}</source>
      <translation>Ultimo addestramento. {advice}</translation>
    </message>
    <message>
      <source>Updates use {name}.</source>
      <translation>Gli aggiornamenti usano {name}.</translation>
    </message>
    <message>
      <source>Bridges that have no PGA take it from this map: PGA on rock for 475 years, as a grid of points or a raster.</source>
      <translation>I ponti senza PGA la prendono da questa mappa: PGA su roccia per 475 anni, come reticolo di punti o raster.</translation>
    </message>
    <message>
      <source>For Italy, download {file} from the ministry's page, and choose it as it is:</source>
      <translation>Per l'Italia, scarica {file} dalla pagina del ministero e sceglilo così com'è:</translation>
    </message>
    <message>
      <source>Choose the hazard map</source>
      <translation>Scegli la mappa di pericolosità</translation>
    </message>
    <message>
      <source>Say what each column is. Those in doubt come first, then those that were not recognised. Leave the ones that do not matter as they are.</source>
      <translation>Indica che cos'è ogni colonna. Vengono prima quelle dubbie, poi quelle non riconosciute. Lascia come sono quelle che non servono.</translation>
    </message>
    <message>
      <source>The setup names what the inventory no longer has: {names}.</source>
      <translation>La configurazione nomina ciò che l'inventario non ha più: {names}.</translation>
    </message>
    <message>
      <source>Say what these values mean. Any that you leave stays unknown, and is named in the bridge's notes.</source>
      <translation>Indica che cosa significano questi valori. Quelli che lasci restano non noti e sono citati nelle note del ponte.</translation>
    </message>
    <message>
      <source>Simply supported beams</source>
      <translation>Travate appoggiate</translation>
    </message>
    <message>
      <source>Continuous beams</source>
      <translation>Travate continue</translation>
    </message>
    <message>
      <source>(not understood)</source>
      <translation>(non compreso)</translation>
    </message>
    <message>
      <source>{meaning} (as understood)</source>
      <translation>{meaning} (come compreso)</translation>
    </message>
    <message>
      <source>{meaning} (suggested)</source>
      <translation>{meaning} (suggerito)</translation>
    </message>
    <message>
      <source>Not recorded</source>
      <translation>Non rilevato</translation>
    </message>
    <message>
      <source>Columns</source>
      <translation>Colonne</translation>
    </message>
    <message>
      <source>Column</source>
      <translation>Colonna</translation>
    </message>
    <message>
      <source>Sample values</source>
      <translation>Esempi di valori</translation>
    </message>
    <message>
      <source>What it is</source>
      <translation>Che cos'è</translation>
    </message>
    <message>
      <source>Unit</source>
      <translation>Unità</translation>
    </message>
    <message>
      <source>Bridge code</source>
      <translation>Codice del ponte</translation>
    </message>
    <message>
      <source>Bridge name</source>
      <translation>Nome del ponte</translation>
    </message>
    <message>
      <source>Words</source>
      <translation>Termini</translation>
    </message>
    <message>
      <source>Means</source>
      <translation>Significa</translation>
    </message>
    <message>
      <source>Also show the words that were understood</source>
      <translation>Mostra anche i termini compresi</translation>
    </message>
    <message>
      <source>Position</source>
      <translation>Posizione</translation>
    </message>
    <message>
      <source>(not used)</source>
      <translation>(non usata)</translation>
    </message>
    <message>
      <source>Every value was understood.</source>
      <translation>Tutti i valori sono stati compresi.</translation>
    </message>
    <message>
      <source>Only the {count} most frequent are listed.</source>
      <translation>Sono elencati solo i {count} più frequenti.</translation>
    </message>
    <message>
      <source>Choose…</source>
      <translation>Scegli…</translation>
    </message>
    <message>
      <source>Open a copy of a ready model</source>
      <translation>Apri una copia di un modello pronto</translation>
    </message>
    <message>
      <source>Manual</source>
      <translation>Manuale</translation>
    </message>
    <message>
      <source>Load the sample</source>
      <translation>Carica l'esempio</translation>
    </message>
    <message>
      <source>Back</source>
      <translation>Indietro</translation>
    </message>
    <message>
      <source>Contents</source>
      <translation>Indice</translation>
    </message>
    <message>
      <source>Set up an inventory</source>
      <translation>Configura un inventario</translation>
    </message>
    <message>
      <source>There are no bridges to check. Choose a layer that has rows.</source>
      <translation>Non ci sono ponti da controllare. Scegli un layer che abbia delle righe.</translation>
    </message>
    <message>
      <source>Gauss-Boaga, west zone</source>
      <translation>Gauss-Boaga, fuso Ovest</translation>
    </message>
    <message>
      <source>Gauss-Boaga, east zone</source>
      <translation>Gauss-Boaga, fuso Est</translation>
    </message>
    <message>
      <source>Choose a file or a layer. Your inventory is only read, never changed.</source>
      <translation>Scegli un file o un layer. L'inventario viene solo letto, mai modificato.</translation>
    </message>
    <message>
      <source>{count} of {total} bridges have a trusted position.</source>
      <translation>Ponti con posizione attendibile: {count} su {total}.</translation>
    </message>
    <message>
      <source>Automatic</source>
      <translation>Automatico</translation>
    </message>
    <message>
      <source>File</source>
      <translation>File</translation>
    </message>
    <message>
      <source>or layer</source>
      <translation>oppure layer</translation>
    </message>
    <message>
      <source>Earlier setup (optional)</source>
      <translation>Configurazione precedente (facoltativa)</translation>
    </message>
    <message>
      <source>How the table is laid out</source>
      <translation>Com'è fatta la tabella</translation>
    </message>
    <message>
      <source>No coordinates were found. Choose their columns above to have a map.</source>
      <translation>Non sono state trovate coordinate. Per avere una mappa, scegli qui sopra le loro colonne.</translation>
    </message>
    <message>
      <source>The coordinates are not degrees. Click a suggested system above the map, and check where the bridges fall.</source>
      <translation>Le coordinate non sono in gradi. Fai clic su un sistema suggerito sopra la mappa e controlla dove cadono i ponti.</translation>
    </message>
    <message>
      <source>Sheets</source>
      <translation>Fogli</translation>
    </message>
    <message>
      <source>Coordinate system</source>
      <translation>Sistema di riferimento</translation>
    </message>
    <message>
      <source>Another…</source>
      <translation>Un altro…</translation>
    </message>
    <message>
      <source>Inventories</source>
      <translation>Inventari</translation>
    </message>
    <message>
      <source>In the same column</source>
      <translation>Nella stessa colonna</translation>
    </message>
    <message>
      <source>ED50 is 200 m from WGS 84: ask the surveyor which applies.</source>
      <translation>ED50 dista 200 m da WGS 84: chiedi al rilevatore quale vale.</translation>
    </message>
    <message>
      <source>{ready} of {count} bridges are ready.</source>
      <translation>Ponti pronti: {ready} su {count}.</translation>
    </message>
    <message>
      <source>These are the first ones only; all will be classified.</source>
      <translation>Sono contati solo i primi; saranno classificati tutti.</translation>
    </message>
    <message>
      <source>Without a PGA: {count}.</source>
      <translation>Senza PGA: {count}.</translation>
    </message>
    <message>
      <source>Without span, span count, scheme or material: {count}.</source>
      <translation>Senza luce, numero di campate, schema né materiale: {count}.</translation>
    </message>
    <message>
      <source>{classified} bridges have a class, and {unclassified} have none. The setup is saved as {path}.</source>
      <translation>Ponti con una classe: {classified}; senza: {unclassified}. La configurazione è salvata in {path}.</translation>
    </message>
    <message>
      <source>The inventory has no column for these. Give a value only if it is true of every bridge: the estimate allows for what is unknown.</source>
      <translation>L'inventario non ha una colonna per questi dati. Indica un valore solo se vale per tutti i ponti: la stima tiene conto di ciò che non è noto.</translation>
    </message>
    <message>
      <source>A bridge needs a PGA to have a class. Take it from a hazard map or, for a small area, choose or type one above.</source>
      <translation>Senza PGA un ponte non ha classe. Ricavala da una mappa di pericolosità oppure, per un'area piccola, scegline o scrivine una qui sopra.</translation>
    </message>
    <message>
      <source>The setup is saved as {path}.</source>
      <translation>La configurazione è salvata in {path}.</translation>
    </message>
    <message>
      <source>What is missing</source>
      <translation>Dati mancanti</translation>
    </message>
    <message>
      <source>A temporary layer</source>
      <translation>Un layer temporaneo</translation>
    </message>
    <message>
      <source>Save the setup as</source>
      <translation>Salva la configurazione come</translation>
    </message>
    <message>
      <source>For every bridge</source>
      <translation>Per tutti i ponti</translation>
    </message>
    <message>
      <source>From the hazard map</source>
      <translation>Dalla mappa di pericolosità</translation>
    </message>
    <message>
      <source>Continue</source>
      <translation>Avanti</translation>
    </message>
    <message>
      <source>Only save the setup</source>
      <translation>Salva solo la configurazione</translation>
    </message>
    <message>
      <source>Finish</source>
      <translation>Fine</translation>
    </message>
    <message>
      <source>Finish and classify</source>
      <translation>Termina e classifica</translation>
    </message>
    <message>
      <source>The layer has several plans. Set PREFIX to one of: {names}.</source>
      <translation>Il layer ha più piani. Indicare in PREFIX uno tra: {names}.</translation>
    </message>
    <message>
      <source>INPUT has no bridges.</source>
      <translation>INPUT non contiene ponti.</translation>
    </message>
    <message>
      <source>Page {page} of {count}</source>
      <translation>Pagina {page} di {count}</translation>
    </message>
    <message>
      <source>Bridges without a code, whose inspections could not be added to the census: {count}, such as {names}. Give each a code, or choose the field of codes as CODE.</source>
      <translation>Ponti senza codice, le cui ispezioni non potrebbero essere aggiunte al censimento: {count}, tra cui {names}. Dare un codice a ciascuno, o scegliere il campo dei codici in CODE.</translation>
    </message>
    <message>
      <source>Bridges that share a code, and that no owner, name or position tells apart: {count}, such as {names}. Give each a unique code, or add a field named owner.</source>
      <translation>Ponti con lo stesso codice, che né ente, né nome, né posizione distinguono: {count}, come {names}. Assegna a ciascuno un codice univoco, oppure aggiungi un campo chiamato Ente.</translation>
    </message>
    <message>
      <source>{risk}: {name} (estimated)</source>
      <translation>{risk}: classe {name} (stimata)</translation>
    </message>
    <message>
      <source>{path} has been filled in or is in use, and was left as it is. Choose another folder for the new kit.</source>
      <translation>{path} è già stato compilato o è in uso, e non è stato toccato. Scegliere un'altra cartella per il nuovo kit.</translation>
    </message>
    <message>
      <source>{risk}: no class</source>
      <translation>{risk}: nessuna classe</translation>
    </message>
    <message>
      <source>{risk}: {name} (recorded)</source>
      <translation>{risk}: classe {name} (registrata)</translation>
    </message>
    <message>
      <source>Rows that repeat a code, and share its form: {count}.</source>
      <translation>Righe che ripetono un codice e ne condividono il modulo: {count}.</translation>
    </message>
    <message>
      <source>Bridges in the kit's list but not on its map, having no place: {count}.</source>
      <translation>Ponti nell'elenco del kit ma non sulla mappa, perché senza posizione: {count}.</translation>
    </message>
    <message>
      <source>(not established)</source>
      <translation>(non accertato)</translation>
    </message>
    <message>
      <source>Order of the visits</source>
      <translation>Ordine di visita</translation>
    </message>
    <message>
      <source>Team</source>
      <translation>Squadra</translation>
    </message>
    <message>
      <source>Reason for the visit</source>
      <translation>Motivo della visita</translation>
    </message>
    <message>
      <source>Class before the visit</source>
      <translation>Prima della visita</translation>
    </message>
    <message>
      <source>Last visit</source>
      <translation>Ultima visita</translation>
    </message>
    <message>
      <source>Proposed level (when the form opened)</source>
      <translation>Livello proposto (all'apertura)</translation>
    </message>
    <message>
      <source>Recorded seismic class</source>
      <translation>Classe sismica registrata</translation>
    </message>
    <message>
      <source>Proposed level of the visit</source>
      <translation>Livello proposto della visita</translation>
    </message>
    <message>
      <source>Other: see the remarks</source>
      <translation>Altro: vedi le note</translation>
    </message>
    <message>
      <source>A defect that is present needs its G.</source>
      <translation>Un difetto presente richiede il suo G.</translation>
    </message>
    <message>
      <source>Give the date of the inspection, which cannot be in the future.</source>
      <translation>Indicare la data dell'ispezione, che non può essere futura.</translation>
    </message>
    <message>
      <source>Inspection</source>
      <translation>Ispezione</translation>
    </message>
    <message>
      <source>Facts to confirm on site</source>
      <translation>Dati da confermare sul posto</translation>
    </message>
    <message>
      <source>Assigned classes</source>
      <translation>Classi assegnate</translation>
    </message>
    <message>
      <source>Bridge inspections</source>
      <translation>Ispezioni dei ponti</translation>
    </message>
    <message>
      <source>Later visits</source>
      <translation>Visite successive</translation>
    </message>
    <message>
      <source>yyyy-MM-dd</source>
      <translation>dd/MM/yyyy</translation>
    </message>
    <message>
      <source>To inspect</source>
      <translation>Da ispezionare</translation>
    </message>
    <message>
      <source>No bridges</source>
      <translation>Nessun ponte</translation>
    </message>
    <message>
      <source>High-class bridges by area, recorded plus expected</source>
      <translation>Ponti in classe alta per area, registrati più attesi</translation>
    </message>
    <message>
      <source>{name}, recorded</source>
      <translation>{name}, registrata</translation>
    </message>
    <message>
      <source>Listed bridges</source>
      <translation>Ponti in elenco</translation>
    </message>
    <message>
      <source>No bridge lies within EXTENT. Check it and its CRS.</source>
      <translation>Nessun ponte ricade in EXTENT. Controllare l'estensione e il suo SR.</translation>
    </message>
    <message>
      <source>EXTENT is not a place on the Earth. Check its CRS.</source>
      <translation>EXTENT non è un luogo sulla Terra. Controllarne il SR.</translation>
    </message>
    <message>
      <source>An estimate is not the statutory class. The interval is wide, as the model's errors are shared within a region. Where bridges overlap, the highest class is on top.</source>
      <translation>Una stima non è la classe di attenzione di legge. L'intervallo è ampio perché gli errori del modello sono comuni a tutto un territorio. Dove i ponti si sovrappongono, la classe più alta sta sopra.</translation>
    </message>
    <message>
      <source>{name} is too long for the page, and was shortened.</source>
      <translation>{name}: il testo è troppo lungo per la pagina ed è stato abbreviato.</translation>
    </message>
    <message>
      <source>{risk} of road bridges</source>
      <translation>{risk} dei ponti stradali</translation>
    </message>
    <message>
      <source>N</source>
      <translation>N</translation>
    </message>
    <message>
      <source>{count} outside the frame (high class: {high})</source>
      <translation>{count} fuori dal riquadro (in classe alta: {high})</translation>
    </message>
    <message>
      <source>Bridges outside the frame: {count}, such as {names}. Check their positions, or give 'Print a risk map' an EXTENT.</source>
      <translation>Ponti fuori dal riquadro: {count}, tra cui {names}. Controllarne le posizioni, o indicare EXTENT in 'Stampa una mappa del rischio'.</translation>
    </message>
    <message>
      <source>Bridges counted but not drawn: {list}.</source>
      <translation>Ponti contati ma non disegnati: {list}.</translation>
    </message>
    <message>
      <source>Bridges by class ({count} in all)</source>
      <translation>Ponti per classe ({count} in tutto)</translation>
    </message>
    <message>
      <source>Class recorded</source>
      <translation>Registrata</translation>
    </message>
    <message>
      <source>Class computed</source>
      <translation>Calcolata</translation>
    </message>
    <message>
      <source>Expected number</source>
      <translation>Numero atteso</translation>
    </message>
    <message>
      <source>Total</source>
      <translation>Totale</translation>
    </message>
    <message>
      <source>Without a class, for lack of data: {count}</source>
      <translation>Senza classe, per mancanza di dati: {count}</translation>
    </message>
    <message>
      <source>A bridge without a record is drawn in its most probable class. The expected number adds up the probabilities instead (ten bridges at 30% make three). High class among these {count} bridges: {expected} (90% interval).</source>
      <translation>Un ponte senza classe registrata è disegnato nella sua classe più probabile. Il numero atteso somma invece le probabilità (dieci ponti al 30% ne valgono tre). In classe alta tra questi {count} ponti: {expected} (intervallo al 90%).</translation>
    </message>
    <message>
      <source>Class, and probability of high</source>
      <translation>Classe, e probabilità che sia alta</translation>
    </message>
    <message>
      <source>{count} without a place</source>
      <translation>{count} senza posizione</translation>
    </message>
    <message>
      <source>(off the map) {name}</source>
      <translation>(fuori mappa) {name}</translation>
    </message>
    <message>
      <source>The background layer '{name}' has no geometry or no CRS, and cannot be drawn.</source>
      <translation>Il layer di sfondo '{name}' non ha geometria o non ha un SR, e non può essere disegnato.</translation>
    </message>
    <message>
      <source>Printed on {date}. Model: {model}.</source>
      <translation>Stampato il {date}. Modello: {model}.</translation>
    </message>
    <message>
      <source>{path} is not a picture. Choose a PNG, JPEG or SVG file as LOGO.</source>
      <translation>{path} non è un'immagine. Scegliere un file PNG, JPEG o SVG in LOGO.</translation>
    </message>
    <message>
      <source>Due or special visits that do not fit</source>
      <translation>Visite in scadenza o speciali che non rientrano nel budget</translation>
    </message>
    <message>
      <source>Repeat visits that fall due within the plan, not in its budget</source>
      <translation>Visite ripetute che scadono nel periodo del piano, escluse dal budget</translation>
    </message>
    <message>
      <source>Cut off</source>
      <translation>Isolati</translation>
    </message>
    <message>
      <source>{intervals}. They are the user's choice, not the law.</source>
      <translation>{intervals}. Sono una scelta dell'utente, non un obbligo di legge.</translation>
    </message>
    <message>
      <source>A bridge counts each time that it falls due within the year. An overdue one is taken to be inspected at once. First and special inspections are not counted.</source>
      <translation>Un ponte conta ogni volta che scade nell'anno. Quelli già scaduti si considerano ispezionati subito. Le prime ispezioni e quelle speciali non sono contate.</translation>
    </message>
    <message>
      <source>The class is an estimate, or is not the overall class.</source>
      <translation>La classe è una stima, oppure non è la classe complessiva.</translation>
    </message>
    <message>
      <source>The classes are screening estimates, unless the owner has recorded them. They are not the statutory class.</source>
      <translation>Le classi sono stime preliminari, salvo quelle registrate dal gestore. Le stime non sono la classe di attenzione di legge.</translation>
    </message>
    <message>
      <source>Recorded</source>
      <translation>Registrata</translation>
    </message>
    <message>
      <source>Estimated</source>
      <translation>Stimata</translation>
    </message>
    <message>
      <source>Lowest that the facts allow</source>
      <translation>La minima consentita dai dati</translation>
    </message>
    <message>
      <source>Workload</source>
      <translation>Carico di lavoro</translation>
    </message>
    <message>
      <source>Attention</source>
      <translation>Da verificare</translation>
    </message>
    <message>
      <source>Inspection calendar</source>
      <translation>Calendario delle ispezioni</translation>
    </message>
    <message>
      <source>{name}, every {months} months</source>
      <translation>{name}, ogni {months} mesi</translation>
    </message>
    <message>
      <source>Plan</source>
      <translation>Piano</translation>
    </message>
    <message>
      <source>Class that sets the precedence</source>
      <translation>Classe che decide la precedenza</translation>
    </message>
    <message>
      <source>Expected in the High class</source>
      <translation>Attesi in classe Alta</translation>
    </message>
    <message>
      <source>Not the statutory classes</source>
      <translation>Non sono le classi di attenzione ufficiali</translation>
    </message>
    <message>
      <source>Model: {name}</source>
      <translation>Modello: {name}</translation>
    </message>
    <message>
      <source>Month</source>
      <translation>Mese</translation>
    </message>
    <message>
      <source>As of</source>
      <translation>Data di riferimento</translation>
    </message>
    <message>
      <source>Intervals</source>
      <translation>Intervalli</translation>
    </message>
    <message>
      <source>A provisional step</source>
      <translation>Passo provvisorio</translation>
    </message>
    <message>
      <source>Owner's running cost</source>
      <translation>Costo progressivo del gestore</translation>
    </message>
    <message>
      <source>Running cost</source>
      <translation>Costo progressivo</translation>
    </message>
    <message>
      <source>By year</source>
      <translation>Per anno</translation>
    </message>
    <message>
      <source>By team</source>
      <translation>Per squadra</translation>
    </message>
    <message>
      <source>Does not fit</source>
      <translation>Fuori budget</translation>
    </message>
    <message>
      <source>Expected level</source>
      <translation>Livello atteso</translation>
    </message>
    <message>
      <source>Ties</source>
      <translation>Parità</translation>
    </message>
    <message>
      <source>Of these, drawn at random</source>
      <translation>Di cui estratti a sorte</translation>
    </message>
    <message>
      <source>With its 90% interval</source>
      <translation>Con l'intervallo al 90%</translation>
    </message>
    <message>
      <source>Expected in the High class, among all not yet inspected</source>
      <translation>Attesi in classe Alta, tra tutti i non ispezionati</translation>
    </message>
    <message>
      <source>With its 90% interval, among all</source>
      <translation>Con l'intervallo al 90%, tra tutti</translation>
    </message>
    <message>
      <source>Bridges beyond the budget</source>
      <translation>Ponti oltre il budget</translation>
    </message>
    <message>
      <source>Bridges already inspected</source>
      <translation>Ponti già ispezionati</translation>
    </message>
    <message>
      <source>Rows that repeat a bridge's code</source>
      <translation>Righe che ripetono il codice di un ponte</translation>
    </message>
    <message>
      <source>Classes of</source>
      <translation>Classi di</translation>
    </message>
    <message>
      <source>Model</source>
      <translation>Modello</translation>
    </message>
    <message>
      <source>Note</source>
      <translation>Nota</translation>
    </message>
    <message>
      <source>About</source>
      <translation>Informazioni</translation>
    </message>
    <message>
      <source>Source of the class</source>
      <translation>Origine della classe</translation>
    </message>
    <message>
      <source>Due date</source>
      <translation>Scadenza</translation>
    </message>
    <message>
      <source>State</source>
      <translation>Stato</translation>
    </message>
    <message>
      <source>Visit</source>
      <translation>Visita</translation>
    </message>
    <message>
      <source>Notes</source>
      <translation>Note</translation>
    </message>
    <message>
      <source>Deferred to</source>
      <translation>Rinviata al</translation>
    </message>
    <message>
      <source>Precedence</source>
      <translation>Precedenza</translation>
    </message>
    <message>
      <source>Bridges with questions but no code, whose answers cannot be added: {count}.</source>
      <translation>Ponti con domande ma senza codice, le cui risposte non potranno essere aggiunte: {count}.</translation>
    </message>
    <message>
      <source>{header} (assumed for every bridge)</source>
      <translation>{header} (ipotesi per tutti i ponti)</translation>
    </message>
    <message>
      <source>An estimate is a screening result, not the statutory class.</source>
      <translation>Una stima è un risultato preliminare, non la classe di attenzione di legge.</translation>
    </message>
    <message>
      <source>Photographs that are missing, unreadable or too large: {count}, such as {path}.</source>
      <translation>Fotografie mancanti, illeggibili o troppo grandi: {count}, ad esempio {path}.</translation>
    </message>
    <message>
      <source>Bridge sheet</source>
      <translation>Scheda del ponte</translation>
    </message>
    <message>
      <source>The rule was not checked against the decree. Index: the element's G×K1×K2.</source>
      <translation>La regola non è stata verificata sul decreto. Indice: somma di G×K1×K2 dell'elemento.</translation>
    </message>
    <message>
      <source>{name}: too large, or unreadable</source>
      <translation>{name}: troppo grande o illeggibile</translation>
    </message>
    <message>
      <source>{name}: not found</source>
      <translation>{name}: non trovata</translation>
    </message>
    <message>
      <source>Proposed level</source>
      <translation>Livello proposto</translation>
    </message>
    <message>
      <source>no findings recorded</source>
      <translation>nessun esito registrato</translation>
    </message>
    <message>
      <source>Proposed level: {level}.</source>
      <translation>Livello proposto: {level}.</translation>
    </message>
    <message>
      <source>The engineer's own level is used.</source>
      <translation>Si usa il livello assegnato dal tecnico.</translation>
    </message>
    <message>
      <source>Rows marked NP or NA: {count}.</source>
      <translation>Righe segnate NP o NA: {count}.</translation>
    </message>
    <message>
      <source>Critical</source>
      <translation>Critico</translation>
    </message>
    <message>
      <source>Index</source>
      <translation>Indice</translation>
    </message>
    <message>
      <source>Photographs not printed: {count}.</source>
      <translation>Fotografie non stampate: {count}.</translation>
    </message>
    <message>
      <source>{risk}: the bridge's own data rule out a recorded class. Check both.</source>
      <translation>{risk}: una classe registrata è incompatibile con i dati del ponte. Controllare l'una e gli altri.</translation>
    </message>
    <message>
      <source>{risk}: a newer finding has superseded an earlier record.</source>
      <translation>{risk}: un esito più recente ha superato un dato registrato in precedenza.</translation>
    </message>
    <message>
      <source>The tables are numbered as in the manual of Bridge Risk, not as in the decree.</source>
      <translation>Le tabelle sono numerate come nel manuale di Bridge Risk, non come nel decreto.</translation>
    </message>
    <message>
      <source>step {number}</source>
      <translation>passo {number}</translation>
    </message>
    <message>
      <source>From</source>
      <translation>A partire da</translation>
    </message>
    <message>
      <source>Calculation: {risk}</source>
      <translation>Calcolo: {risk}</translation>
    </message>
    <message>
      <source>latitude {lat:.5f}°, longitude {lon:.5f}° (WGS 84)</source>
      <translation>lat. {lat:.5f}°, long. {lon:.5f}° (WGS 84)</translation>
    </message>
    <message>
      <source>The data below, or the model, are not those that gave this class. The calculation is left out.</source>
      <translation>I dati qui sotto, o il modello, non sono quelli che hanno dato questa classe. Il calcolo è omesso.</translation>
    </message>
    <message>
      <source>Detour if it closes (km)</source>
      <translation>Deviazione in caso di chiusura (km)</translation>
    </message>
    <message>
      <source>Near a mapped landslide</source>
      <translation>Vicino a una frana cartografata</translation>
    </message>
    <message>
      <source>In a mapped flood area</source>
      <translation>In un'area allagabile cartografata</translation>
    </message>
    <message>
      <source>Maps: {maps}</source>
      <translation>Carte: {maps}</translation>
    </message>
    <message>
      <source>With what is unknown, the class can be anything from {best} to {worst}.</source>
      <translation>Secondo i dati che mancano, la classe può variare tra {best} e {worst}.</translation>
    </message>
    <message>
      <source>Signature</source>
      <translation>Firma</translation>
    </message>
    <message>
      <source>note {number}</source>
      <translation>nota {number}</translation>
    </message>
    <message>
      <source>Data</source>
      <translation>Dati</translation>
    </message>
    <message>
      <source>Detour and site</source>
      <translation>Deviazione e sito</translation>
    </message>
    <message>
      <source>What to find out</source>
      <translation>Da accertare</translation>
    </message>
    <message>
      <source>{rank}, in {year}</source>
      <translation>{rank}, nel {year}</translation>
    </message>
    <message>
      <source>People cut off</source>
      <translation>Abitanti isolati</translation>
    </message>
    <message>
      <source>Places cut off</source>
      <translation>Località isolate</translation>
    </message>
    <message>
      <source>not known</source>
      <translation>non noto</translation>
    </message>
    <message>
      <source>Special</source>
      <translation>Speciale</translation>
    </message>
    <message>
      <source>From the office: {fact}.</source>
      <translation>Dall'ufficio: {fact}.</translation>
    </message>
    <message>
      <source>no coordinates</source>
      <translation>senza coordinate</translation>
    </message>
    <message>
      <source>Place in the plan</source>
      <translation>Posto nel piano</translation>
    </message>
    <message>
      <source>Last</source>
      <translation>Ultima</translation>
    </message>
    <message>
      <source>none in the data</source>
      <translation>nessuna risulta nei dati</translation>
    </message>
    <message>
      <source>Bridges on a border or in overlapping areas, counted in the first only: {count}.</source>
      <translation>Ponti su un confine o in aree sovrapposte, contati solo nella prima: {count}.</translation>
    </message>
    <message>
      <source>Invalid polygons, repaired for counting: {count}.</source>
      <translation>Poligoni non validi, riparati per il conteggio: {count}.</translation>
    </message>
    <message>
      <source>not covered by the hazard map</source>
      <translation>non coperto dalla mappa di pericolosità</translation>
    </message>
    <message>
      <source>the saved hazard map</source>
      <translation>la mappa di pericolosità salvata</translation>
    </message>
    <message>
      <source>HAZARD ('{layer}') must be a raster of PGA values, and HAZARD_FIELD ('{band}') the number of one of its bands.</source>
      <translation>HAZARD ('{layer}') deve essere un raster di valori di PGA, e HAZARD_FIELD ('{band}') il numero di una delle sue bande.</translation>
    </message>
    <message>
      <source>HAZARD must be a raster, a layer of points, or a table with coordinates. If these are not degrees, choose their system in HAZARD_CRS.</source>
      <translation>HAZARD deve essere un raster, un layer di punti o una tabella con coordinate. Se queste non sono in gradi, scegli il loro sistema in HAZARD_CRS.</translation>
    </message>
    <message>
      <source>HAZARD ('{layer}') has no CRS. Choose it in HAZARD_CRS.</source>
      <translation>HAZARD ('{layer}') non ha un SR. Sceglilo in HAZARD_CRS.</translation>
    </message>
    <message>
      <source>PGA ← '{field}' × {factor:g}</source>
      <translation>PGA ← '{field}' × {factor:g}</translation>
    </message>
    <message>
      <source>the building code's constant for this island</source>
      <translation>la costante delle NTC per quest'isola</translation>
    </message>
    <message>
      <source>This is the ministry's grid, so its coordinates are taken as ED50.</source>
      <translation>Questo è il reticolo del ministero, quindi le sue coordinate sono intese in ED50.</translation>
    </message>
    <message>
      <source>Cannot read the raster '{name}'. Save it as a GeoTIFF.</source>
      <translation>Impossibile leggere il raster '{name}'. Salvalo come GeoTIFF.</translation>
    </message>
    <message>
      <source>DISTANCE spans too many cells of '{name}'. Lower it.</source>
      <translation>DISTANCE copre troppe celle di '{name}'. Riducila.</translation>
    </message>
    <message>
      <source>Road ends within {metres} m of a road that they do not join: {ends}. Crossings with no junction, bridge or tunnel: {crossings}.</source>
      <translation>Estremi di strada entro {metres} m da una strada a cui non si uniscono: {ends}. Incroci senza nodo, ponte o galleria: {crossings}.</translation>
    </message>
    <message>
      <source>Places with no road within 2 km, not counted: {count}.</source>
      <translation>Località senza una strada entro 2 km, non contate: {count}.</translation>
    </message>
    <message>
      <source>ROADS has no road that is open to traffic. The log lists the values that exclude its lines.</source>
      <translation>ROADS non ha strade aperte al traffico. Il log elenca i valori che ne escludono le linee.</translation>
    </message>
    <message>
      <source>ROADS has more than the limit of {limit} vertices. Clip it to your region and 50 km around it.</source>
      <translation>ROADS supera il limite di {limit} vertici. Ritaglialo sulla tua regione e 50 km attorno.</translation>
    </message>
    <message>
      <source>Values that exclude a line from the network: {values}.</source>
      <translation>Valori che escludono una linea dalla rete: {values}.</translation>
    </message>
    <message>
      <source>No place lies near the roads and has a number of people. Check PLACES and POPULATION.</source>
      <translation>Nessuna località è vicina alle strade e ha un numero di abitanti. Controlla PLACES e POPULATION.</translation>
    </message>
    <message>
      <source>Paths, tracks and other lines left out: {count}.</source>
      <translation>Sentieri, piste e altre linee esclusi: {count}.</translation>
    </message>
    <message>
      <source>{name}, read as a hazard: {values}.</source>
      <translation>{name}, valori letti come pericolosità: {values}.</translation>
    </message>
    <message>
      <source>{name}, read as no hazard: {values}.</source>
      <translation>{name}, valori letti come assenza di pericolosità: {values}.</translation>
    </message>
    <message>
      <source>{name}, read as not assessed: {values}.</source>
      <translation>{name}, valori letti come aree non studiate: {values}.</translation>
    </message>
    <message>
      <source>{name} has classes that are not recognised: {values}. Bridges near them get no answer. Rename each as a class such as 'high' or 'none'.</source>
      <translation>{name} ha classi non riconosciute: {values}. I ponti vicini restano senza risposta. Rinomina ciascuna con una classe come 'elevata' o 'nulla'.</translation>
    </message>
    <message>
      <source>{name} has descriptions that are not recognised: {values}. Their polygons are read as a hazard. Filter out those that are not one.</source>
      <translation>{name} ha descrizioni non riconosciute: {values}. I loro poligoni sono letti come pericolosità. Escludi con un filtro quelli che non lo sono.</translation>
    </message>
    <message>
      <source>{name} must be polygons, or a raster file with one band and a CRS. A picture of a map, such as a WMS, holds no values.</source>
      <translation>{name} deve essere un layer di poligoni, o un file raster con una banda e un SR. L'immagine di una mappa, come un WMS, non contiene valori.</translation>
    </message>
    <message>
      <source>{name}, polygons with no class, read as a hazard: {count}.</source>
      <translation>{name}, poligoni senza classe, letti come pericolosità: {count}.</translation>
    </message>
    <message>
      <source>{what}: {reason} ({count}).</source>
      <translation>{what}: {reason} ({count}).</translation>
    </message>
    <message>
      <source>The other tables of {path} are kept. The output is its table '{table}'.</source>
      <translation>Le altre tabelle di {path} sono conservate. L'output è la sua tabella '{table}'.</translation>
    </message>
    <message>
      <source>only a GeoPackage or SQLite file can keep its other layers</source>
      <translation>solo un file GeoPackage o SQLite può conservare gli altri layer</translation>
    </message>
    <message>
      <source>it is in use, or is not a plain table</source>
      <translation>è in uso, oppure non è una tabella semplice</translation>
    </message>
    <message>
      <source>it is not a database</source>
      <translation>non è un database</translation>
    </message>
    <message>
      <source>The layer '{layer}' is in edit mode, and this run would replace {path}. Save or discard its edits and leave edit mode, or choose another output.</source>
      <translation>Il layer '{layer}' è in modifica e questa esecuzione sostituirebbe {path}. Salva o scarta le modifiche ed esci dalla modalità di modifica, oppure scegli un altro output.</translation>
    </message>
    <message>
      <source>{path} is loaded as the layer '{layer}', so it cannot be replaced. Remove the layer from the project, choose another name, or write to a GeoPackage, which can stay loaded.</source>
      <translation>{path} è caricato come layer '{layer}' e non può essere sostituito. Rimuovi il layer dal progetto, scegli un altro nome oppure scrivi in un GeoPackage, che può restare caricato.</translation>
    </message>
    <message>
      <source>QGIS does not know this kind of database</source>
      <translation>QGIS non conosce questo tipo di database</translation>
    </message>
    <message>
      <source>replacing it would lose: {objects}</source>
      <translation>sostituendola si perderebbe: {objects}</translation>
    </message>
    <message>
      <source>the database cannot be reached</source>
      <translation>il database non è raggiungibile</translation>
    </message>
    <message>
      <source>a table's name takes 1 to 63 characters</source>
      <translation>il nome di una tabella deve avere da 1 a 63 caratteri</translation>
    </message>
    <message>
      <source>the table exists, and cannot be replaced safely</source>
      <translation>la tabella esiste già e non può essere sostituita in sicurezza</translation>
    </message>
    <message>
      <source>The run failed, and {path} could not be put back as it was. Its earlier rows are in the table {table}.</source>
      <translation>L'esecuzione non è riuscita e non è stato possibile ripristinare {path}. Le righe precedenti sono nella tabella {table}.</translation>
    </message>
    <message>
      <source>its index or trigger '{name}' does not fit the new rows: {reason}</source>
      <translation>il suo indice o trigger '{name}' non è compatibile con le nuove righe: {reason}</translation>
    </message>
    <message>
      <source>only {found} of its {count} rows were saved: the disk is full, or the format cannot hold them</source>
      <translation>sono state salvate solo {found} righe su {count}: il disco è pieno, oppure il formato non può contenerle</translation>
    </message>
    <message>
      <source>there is no such layer to add rows to</source>
      <translation>il layer a cui aggiungere le righe non esiste</translation>
    </message>
    <message>
      <source>A shapefile holds 254 bytes of text, so some values of '{field}' were cut. Save as a GeoPackage to keep them whole.</source>
      <translation>Uno shapefile contiene al massimo 254 byte di testo, quindi alcuni valori di '{field}' sono stati troncati. Salva come GeoPackage per conservarli interi.</translation>
    </message>
    <message>
      <source>Field names were shortened for the shapefile: {names}.</source>
      <translation>I nomi dei campi sono stati abbreviati per lo shapefile: {names}.</translation>
    </message>
    <message>
      <source>Two fields are named '{field}'. Rename one.</source>
      <translation>Due campi si chiamano '{field}'. Rinominane uno.</translation>
    </message>
    <message>
      <source>{name} reads '{field}', which is a result or the label and cannot be an input. Map another field.</source>
      <translation>{name} legge '{field}', che è un risultato o l'etichetta e non può essere un ingresso. Associa un altro campo.</translation>
    </message>
    <message>
      <source>the constant {text}</source>
      <translation>la costante {text}</translation>
    </message>
    <message>
      <source>LOOKUP ('{layer}') needs the fields attribute, value and means.</source>
      <translation>LOOKUP ('{layer}') deve avere i campi attribute, value e means.</translation>
    </message>
    <message>
      <source>Values of '{field}' that have changed since the inspections were added: {count}. Only the field {name} is read. Run 'Add inspections' on this layer, even with no table, and use its output.</source>
      <translation>Valori di '{field}' cambiati dopo l'aggiunta delle ispezioni: {count}. Viene letto solo il campo {name}. Esegui 'Aggiungi le ispezioni' su questo layer, anche senza tabelle, e usa il suo risultato.</translation>
    </message>
    <message>
      <source>Bridges outside every area: {count}.</source>
      <translation>Ponti fuori da tutte le aree: {count}.</translation>
    </message>
    <message>
      <source>{risk}. Bridges counted: {count}. Expected in the High class: {expected}.</source>
      <translation>{risk}. Ponti contati: {count}. Attesi in classe Alta: {expected}.</translation>
    </message>
    <message>
      <source>Bridges with no geometry, or one outside the CRS, have no place on the map: {count}.</source>
      <translation>Ponti senza geometria, o con una geometria fuori dal SR, che non hanno posto sulla mappa: {count}.</translation>
    </message>
    <message>
      <source>No bridge was counted. Check that both layers cover the same region and have the right CRS.</source>
      <translation>Nessun ponte è stato contato. Verifica che i due layer coprano la stessa regione e abbiano il SR giusto.</translation>
    </message>
    <message>
      <source>No bridge has a place on the Earth. Check the geometries and the CRS of INPUT.</source>
      <translation>Nessun ponte ha una posizione sulla Terra. Controlla le geometrie e il SR di INPUT.</translation>
    </message>
    <message>
      <source>{path} is damaged, or was changed while it was being read. Run again, or use a copy.</source>
      <translation>{path} è danneggiato, oppure è stato modificato durante la lettura. Esegui di nuovo, o usa una copia.</translation>
    </message>
    <message>
      <source>{name}: the layer '{layer}' is read.</source>
      <translation>{name}: viene letto il layer '{layer}'.</translation>
    </message>
    <message>
      <source>QGIS does not know the coordinate system {crs}.</source>
      <translation>QGIS non conosce il sistema di riferimento {crs}.</translation>
    </message>
    <message>
      <source>Cannot open {name}. Choose a vector layer or a table.</source>
      <translation>Impossibile aprire {name}. Scegli un layer vettoriale o una tabella.</translation>
    </message>
    <message>
      <source>Rows that QGIS cannot place, and that so cannot be selected, are left out ({count}).</source>
      <translation>Le righe che QGIS non sa posizionare, e che quindi non si possono selezionare, sono escluse ({count}).</translation>
    </message>
    <message>
      <source>{name}: {file} has several layers ({layers}). Add the required one to the project and choose it, or give it as {example}.</source>
      <translation>{name}: {file} contiene più layer ({layers}). Aggiungi al progetto quello che serve e sceglilo, o indicalo come {example}.</translation>
    </message>
    <message>
      <source>The table is read without positions.</source>
      <translation>La tabella è letta senza posizioni.</translation>
    </message>
    <message>
      <source>Defects in '{table}' with a blank code or date, taken from their bridge's other rows: {count}.</source>
      <translation>Difetti in '{table}' con codice o data vuoti, ripresi dalle altre righe del ponte: {count}.</translation>
    </message>
    <message>
      <source>the date of the inspection</source>
      <translation>la data dell'ispezione</translation>
    </message>
    <message>
      <source>The table '{table}' gives only dates. If a column holds a finding, name it in COLUMNS.</source>
      <translation>La tabella '{table}' dà solo le date. Se una colonna contiene un esito, indicala in COLUMNS.</translation>
    </message>
    <message>
      <source>Finished works</source>
      <translation>Lavori conclusi</translation>
    </message>
    <message>
      <source>In rows of '{table}' with a finding, '{field}' is taken as advice, and not used. If those works are finished, write {field}=action in COLUMNS.</source>
      <translation>Nelle righe di '{table}' con un esito, '{field}' è inteso come raccomandazione e non è usato. Se quei lavori sono conclusi, scrivere {field}=action in COLUMNS.</translation>
    </message>
    <message>
      <source>COLUMNS: write '{pair}' as a header, = and one of: {names}.</source>
      <translation>COLUMNS: scrivi '{pair}' come un'intestazione, = e uno tra: {names}.</translation>
    </message>
    <message>
      <source>Columns not read: {fields}.</source>
      <translation>Colonne non lette: {fields}.</translation>
    </message>
    <message>
      <source>COLUMNS names '{field}', which no table of inspections has.</source>
      <translation>COLUMNS indica '{field}', che nessuna tabella di ispezioni contiene.</translation>
    </message>
    <message>
      <source>Identification</source>
      <translation>Identificazione</translation>
    </message>
    <message>
      <source>'{field}' in the table '{table}' holds levels or classes, and is not read. If it is a finding, say which in COLUMNS, as in {field}=recorded_overall or {field}=defect_level.</source>
      <translation>'{field}' nella tabella '{table}' contiene livelli o classi e non viene letto. Se è un esito, indica quale in COLUMNS, come in {field}=recorded_overall o {field}=defect_level.</translation>
    </message>
    <message>
      <source>In the table '{table}': {cause} For inspections, choose in COLUMNS, as in {example}.</source>
      <translation>Nella tabella '{table}': {cause} Per le ispezioni, scegli in COLUMNS, come in {example}.</translation>
    </message>
    <message>
      <source>The features of {name} do not match the rows of its file. Reload the layer, or load the file with 'Import a table of bridges' and use the result.</source>
      <translation>Gli elementi di {name} non corrispondono alle righe del suo file. Ricarica il layer, oppure carica il file con 'Importa una tabella di ponti' e usa il risultato.</translation>
    </message>
    <message>
      <source>The layer {name} has unsaved edits. Save them.</source>
      <translation>Il layer {name} ha modifiche non salvate. Salvale.</translation>
    </message>
    <message>
      <source>The field '{field}' is not read, because {name} comes from {origin}.</source>
      <translation>Il campo '{field}' non viene letto, perché per {name} si usa {origin}.</translation>
    </message>
    <message>
      <source>The inventory has no column for: {names}. If it does, choose it in 'Set up an inventory' or under Advanced.</source>
      <translation>L'inventario non ha una colonna per: {names}. Se invece c'è, sceglila in 'Configura un inventario' o nei parametri avanzati.</translation>
    </message>
    <message>
      <source>Setup: {path}.</source>
      <translation>Configurazione: {path}.</translation>
    </message>
    <message>
      <source>Optional facts not given: {names}.</source>
      <translation>Dati facoltativi non forniti: {names}.</translation>
    </message>
    <message>
      <source>The layer is read with the setup that it carries.</source>
      <translation>Il layer è letto con la configurazione che porta con sé.</translation>
    </message>
    <message>
      <source>Bridges whose data have changed since they were classified: {count}, such as {names}. Run 'Classify bridges' again, and use its output: the results '{prefix}' are out of date.</source>
      <translation>Ponti i cui dati sono cambiati dopo la classificazione: {count}, ad esempio {names}. Esegui di nuovo 'Classifica i ponti' e usa il suo output: i risultati '{prefix}' non sono aggiornati.</translation>
    </message>
    <message>
      <source>This layer was classified with a setup or parameters that it no longer carries, as after one of QGIS's own tools.</source>
      <translation>Questo layer è stato classificato con una configurazione o con parametri che non porta più con sé, come accade dopo uno strumento di QGIS.</translation>
    </message>
    <message>
      <source>Check that you have given them all again.</source>
      <translation>Verifica di averli indicati tutti di nuovo.</translation>
    </message>
    <message>
      <source>The layer no longer says how it was read, so nothing shows that its classes are up to date. If you have changed its data, classify it again.</source>
      <translation>Il layer non dice più come è stato letto, quindi non si può sapere se le classi sono aggiornate. Se ne hai cambiato i dati, classificalo di nuovo.</translation>
    </message>
    <message>
      <source>The results '{prefix}' were computed with a setup or parameters that the layer no longer carries, as after one of QGIS's own tools. Run 'Classify bridges' again with them, and use its output.</source>
      <translation>I risultati '{prefix}' sono stati calcolati con una configurazione o con parametri che il layer non conserva più, come accade dopo uno strumento di QGIS. Esegui di nuovo 'Classifica i ponti' con gli stessi, e usa il suo output.</translation>
    </message>
    <message>
      <source>Give them again. If its headers alone are enough, delete the field '{field}'.</source>
      <translation>Indicali di nuovo. Se bastano le sole intestazioni, elimina il campo '{field}'.</translation>
    </message>
    <message>
      <source>The layer has no classes. Run 'Classify bridges' on it.</source>
      <translation>Il layer non ha classi. Esegui 'Classifica i ponti'.</translation>
    </message>
    <message>
      <source>Dates in '{field}' that are not understood, such as '{value}': {count}.</source>
      <translation>Date in '{field}' non comprese, come '{value}': {count}.</translation>
    </message>
    <message>
      <source>Bridges whose last inspection is after AS_OF: {count}, such as {name} on {day}. Correct the dates, or choose a later AS_OF.</source>
      <translation>Ponti con l'ultima ispezione successiva a AS_OF: {count}, come {name} il {day}. Correggi le date, o scegli un AS_OF successivo.</translation>
    </message>
    <message>
      <source>Inspected, but the date is unknown. Add it.</source>
      <translation>Ispezionato, ma la data è ignota. Aggiungerla.</translation>
    </message>
    <message>
      <source>Inspected, but has no class. Complete its data.</source>
      <translation>Ispezionato, ma senza classe. Completarne i dati.</translation>
    </message>
    <message>
      <source>No bridge has a date of inspection. Run 'Add inspections', or choose LAST.</source>
      <translation>Nessun ponte ha una data di ispezione. Esegui 'Aggiungi le ispezioni', o scegli LAST.</translation>
    </message>
    <message>
      <source>{name}, and {count} in all: {doubt}</source>
      <translation>{name}, e {count} in tutto: {doubt}</translation>
    </message>
    <message>
      <source>The values fit: {systems}.</source>
      <translation>I valori sono compatibili con: {systems}.</translation>
    </message>
    <message>
      <source>The table says that its coordinates are in {declared}, but {chosen} was chosen.</source>
      <translation>La tabella dichiara coordinate in {declared}, ma è stato scelto {chosen}.</translation>
    </message>
    <message>
      <source>Choose a system on that datum, or correct the table.</source>
      <translation>Scegli un sistema con quel datum, o correggi la tabella.</translation>
    </message>
    <message>
      <source>{row} is a title, a total or a note, and is left out: {text}</source>
      <translation>{row} esclusa, perché è un titolo, un totale o una nota: {text}</translation>
    </message>
    <message>
      <source>Bridges listed more than once, and counted once ({count}): {codes}.</source>
      <translation>Ponti elencati più volte e contati una volta sola ({count}): {codes}.</translation>
    </message>
    <message>
      <source>Bridges listed more than once with different values, and counted once with both values ({count}): {codes}.</source>
      <translation>Ponti elencati più volte con valori diversi, contati una volta sola con entrambi i valori ({count}): {codes}.</translation>
    </message>
    <message>
      <source>Bridges with a row for each span, counted once ({count}): {codes}.</source>
      <translation>Ponti con una riga per campata, contati una volta sola ({count}): {codes}.</translation>
    </message>
    <message>
      <source>Codes on rows that seem to be different bridges, which are all kept ({count}): {codes}.</source>
      <translation>Codici su righe che sembrano ponti diversi, tutte mantenute ({count}): {codes}.</translation>
    </message>
    <message>
      <source>{count} bridges have no usable position, and are kept without geometry: {names}.</source>
      <translation>{count} ponti non hanno una posizione utilizzabile, e sono mantenuti senza geometria: {names}.</translation>
    </message>
    <message>
      <source>{file}: {count} rows, headed by row {row}.</source>
      <translation>{file}: {count} righe, con intestazione alla riga {row}.</translation>
    </message>
    <message>
      <source>These sheets do not seem to hold the table, and are not read: {names}.</source>
      <translation>Questi fogli non sembrano contenere la tabella e non vengono letti: {names}.</translation>
    </message>
    <message>
      <source>Formulas with no stored result are unknown, and are written as {marker} ({count}). Open the file in Excel or LibreOffice, recalculate it and save it.</source>
      <translation>Le formule senza risultato salvato sono valori non noti, e sono scritte come {marker} ({count}). Apri il file in Excel o LibreOffice, ricalcolalo e salvalo.</translation>
    </message>
    <message>
      <source>Positions come from {fields}, in {crs}.</source>
      <translation>Le posizioni provengono da {fields}, in {crs}.</translation>
    </message>
    <message>
      <source>Bridges whose position in {others} is far from the one used ({count}): {names}. Check them.</source>
      <translation>Ponti la cui posizione in {others} è lontana da quella usata ({count}): {names}. Controllali.</translation>
    </message>
    <message>
      <source>The workbook's legend gives the labels of the codes in: {fields}.</source>
      <translation>La legenda della cartella di lavoro dà le etichette dei codici in: {fields}.</translation>
    </message>
    <message>
      <source>The coordinates fit their system only the other way round, and are swapped.</source>
      <translation>Le coordinate sono compatibili con il loro sistema solo se invertite, e vengono scambiate.</translation>
    </message>
    <message>
      <source>The coordinates seem swapped: the other way round, the bridges are in Italy. If so, exchange X_FIELD and Y_FIELD in 'Import a table of bridges'.</source>
      <translation>Le coordinate sembrano invertite: scambiandole, i ponti cadono in Italia. In tal caso scambia X_FIELD e Y_FIELD in 'Importa una tabella di ponti'.</translation>
    </message>
    <message>
      <source>Detour of {low:g}–{high:g} km</source>
      <translation>Deviazione di {low:g}–{high:g} km</translation>
    </message>
    <message>
      <source>Higher class</source>
      <translation>Classe salita</translation>
    </message>
    <message>
      <source>Lower class</source>
      <translation>Classe scesa</translation>
    </message>
    <message>
      <source>Same class</source>
      <translation>Stessa classe</translation>
    </message>
    <message>
      <source>New, or had no class</source>
      <translation>Nuovo, o prima senza classe</translation>
    </message>
    <message>
      <source>No change</source>
      <translation>Nessuna variazione</translation>
    </message>
    <message>
      <source>Score rises</source>
      <translation>Il punteggio aumenta</translation>
    </message>
    <message>
      <source>Recorded: not compared</source>
      <translation>Registrata: non confrontato</translation>
    </message>
    <message>
      <source>No other route</source>
      <translation>Nessun altro percorso</translation>
    </message>
    <message>
      <source>Detour over {km:g} km</source>
      <translation>Deviazione oltre {km:g} km</translation>
    </message>
    <message>
      <source>Score falls by {range}</source>
      <translation>Il punteggio cala di {range}</translation>
    </message>
    <message>
      <source>No other route: places cut off</source>
      <translation>Nessun altro percorso: località isolate</translation>
    </message>
    <message>
      <source>No other route: no place cut off</source>
      <translation>Nessun altro percorso: nessuna località isolata</translation>
    </message>
    <message>
      <source>Detour unknown</source>
      <translation>Deviazione ignota</translation>
    </message>
    <message>
      <source>The way round</source>
      <translation>Percorso alternativo</translation>
    </message>
    <message>
      <source>Inspect in {year}</source>
      <translation>Da ispezionare nel {year}</translation>
    </message>
    <message>
      <source>the file is in use, or the disk is full</source>
      <translation>il file è in uso, oppure il disco è pieno</translation>
    </message>
    <message>
      <source>{low}-{high}% chance of High</source>
      <translation>{low}-{high}% di probabilità della classe Alta</translation>
    </message>
    <message>
      <source>At most {name}</source>
      <translation>Al massimo {name}</translation>
    </message>
    <message>
      <source>{range} bridges expected in High</source>
      <translation>{range} ponti attesi in classe Alta</translation>
    </message>
    <message>
      <source>{range}% of bridges expected in High</source>
      <translation>{range}% dei ponti atteso in classe Alta</translation>
    </message>
    <message>
      <source>Mean score {range}</source>
      <translation>Punteggio medio {range}</translation>
    </message>
    <message>
      <source>No bridge has a class</source>
      <translation>Nessun ponte ha una classe</translation>
    </message>
    <message>
      <source>{shared} would also style another file of that name, so the style is saved as {own}. Load it from the layer's properties, or save the layer under a name of its own.</source>
      <translation>{shared} si applicherebbe anche a un altro file con lo stesso nome, quindi lo stile è salvato come {own}. Caricalo dalle proprietà del layer, oppure salva il layer con un nome diverso.</translation>
    </message>
    <message>
      <source>Your style {shared} is kept. The new style is saved as {own}.</source>
      <translation>Il tuo stile {shared} è conservato. Il nuovo stile è salvato come {own}.</translation>
    </message>
    <message>
      <source>The style could not be saved with the file: {reason}</source>
      <translation>Non è stato possibile salvare lo stile con il file: {reason}</translation>
    </message>
    <message>
      <source>No bridge has a PGA. Map its field, or run 'Add PGA'.</source>
      <translation>Nessun ponte ha la PGA. Associa il suo campo, o esegui 'Aggiungi la PGA'.</translation>
    </message>
    <message>
      <source>{count} bridges have none of span, span count, scheme and material, and need at least one.</source>
      <translation>{count} ponti non hanno nessuno tra luce, numero di campate, schema e materiale, e ne serve almeno uno.</translation>
    </message>
    <message>
      <source>Completeness</source>
      <translation>Completezza</translation>
    </message>
    <message>
      <source>Read from</source>
      <translation>Letto da</translation>
    </message>
    <message>
      <source>Known</source>
      <translation>Noto</translation>
    </message>
    <message>
      <source>Partly known</source>
      <translation>Noto in parte</translation>
    </message>
    <message>
      <source>Bridges without it</source>
      <translation>Ponti che ne sono privi</translation>
    </message>
    <message>
      <source>Fields not read as attributes: {fields}.</source>
      <translation>Campi non letti come attributi: {fields}.</translation>
    </message>
    <message>
      <source>The table of unrecognised values lists all {count}. Say what they mean in 'Set up an inventory', or fill in its column means and pass it back as LOOKUP.</source>
      <translation>La tabella dei valori non riconosciuti li elenca tutti ({count}). Indica che cosa significano in 'Configura un inventario', oppure compila la sua colonna means e passala come LOOKUP.</translation>
    </message>
    <message>
      <source>None found.</source>
      <translation>Nessun caso trovato.</translation>
    </message>
    <message>
      <source>Values set aside, doubtful or deduced</source>
      <translation>Valori scartati, dubbi o dedotti</translation>
    </message>
    <message>
      <source>Duplicates</source>
      <translation>Duplicati</translation>
    </message>
    <message>
      <source>Which</source>
      <translation>Quali</translation>
    </message>
    <message>
      <source>Bad positions</source>
      <translation>Posizioni errate</translation>
    </message>
    <message>
      <source>The bridges have no positions or no coordinate system, so they cannot be mapped or given a PGA from a hazard map.</source>
      <translation>I ponti non hanno posizioni o sistema di riferimento, quindi non si possono mappare né ricevono la PGA da una mappa di pericolosità.</translation>
    </message>
    <message>
      <source>As of {day}. Bridges with a class: {count}.</source>
      <translation>Alla data del {day}. Ponti con una classe: {count}.</translation>
    </message>
    <message>
      <source>Bridges in the High class, with 90% intervals</source>
      <translation>Ponti in classe Alta, con intervalli al 90%</translation>
    </message>
    <message>
      <source>Likeliest to become High</source>
      <translation>Ponti che più probabilmente passeranno in classe Alta</translation>
    </message>
    <message>
      <source>Bridges that are already classified as High are not listed.</source>
      <translation>I ponti già in classe Alta non sono elencati.</translation>
    </message>
    <message>
      <source>Aged from</source>
      <translation>Punto di partenza</translation>
    </message>
    <message>
      <source>Years since the inspection</source>
      <translation>Anni dall'ispezione</translation>
    </message>
    <message>
      <source>Chance of High today</source>
      <translation>Probabilità di Alta oggi</translation>
    </message>
    <message>
      <source>Chance of High in {year}</source>
      <translation>Probabilità di Alta nel {year}</translation>
    </message>
    <message>
      <source>Ageing raises no other bridge's chance of High.</source>
      <translation>Il degrado non aumenta la probabilità di Alta di nessun altro ponte.</translation>
    </message>
    <message>
      <source>High: 90% interval</source>
      <translation>Alta: intervallo al 90%</translation>
    </message>
    <message>
      <source>Evidence and assumptions</source>
      <translation>Dati e ipotesi</translation>
    </message>
    <message>
      <source>Only the defect level changes. Traffic, hazard and the structure stay as they are.</source>
      <translation>Cambia solo il livello di difettosità. Traffico, pericolosità e struttura restano come sono.</translation>
    </message>
    <message>
      <source>Usual maintenance is the rate at which US bridges improved with no recorded works. No data can validate the forecast without maintenance.</source>
      <translation>La manutenzione abituale è la frequenza con cui i ponti statunitensi sono migliorati senza interventi registrati. Nessun dato può convalidare la previsione senza manutenzione.</translation>
    </message>
    <message>
      <source>The worst bridges leave the US files when they are replaced, so the rates describe those that remained.</source>
      <translation>I ponti peggiori escono dagli archivi statunitensi quando vengono sostituiti, quindi le velocità descrivono quelli rimasti.</translation>
    </message>
    <message>
      <source>The intervals cover the differences between owners' rates, the error that estimated classes share, and chance.</source>
      <translation>Gli intervalli tengono conto delle differenze tra gestori, dell'errore comune alle classi stimate e del caso.</translation>
    </message>
    <message>
      <source>As of {day}, {bridges} bridges have an inspection. Of the {rows} rows in the tables, {used} were used.</source>
      <translation>Al {day}, {bridges} ponti hanno un'ispezione. Delle {rows} righe delle tabelle, ne sono state usate {used}.</translation>
    </message>
    <message>
      <source>Classify the output to bring the classes up to date.</source>
      <translation>Classifica il risultato per aggiornare le classi.</translation>
    </message>
    <message>
      <source>Rows</source>
      <translation>Righe</translation>
    </message>
    <message>
      <source>These are the first {shown} of {count}. The table of problems lists them all.</source>
      <translation>Questi sono i primi {shown} di {count}. La tabella dei problemi li elenca tutti.</translation>
    </message>
    <message>
      <source>Estimated and found</source>
      <translation>Stime e rilievi</translation>
    </message>
    <message>
      <source>Of {count} bridges, {same} were found in the estimated class, {higher} in a higher one and {lower} in a lower one.</source>
      <translation>Su {count} ponti, {same} sono risultati nella classe stimata, {higher} in una più alta e {lower} in una più bassa.</translation>
    </message>
    <message>
      <source>In the High class, {expected:.1f} were expected and {found} were found.</source>
      <translation>In classe Alta ne erano attesi {expected:.1f} e ne sono risultati {found}.</translation>
    </message>
    <message>
      <source>For {count}, no class was recorded, so it is the most probable one given the facts found (*).</source>
      <translation>Per {count} non è stata registrata una classe: si usa la più probabile in base ai dati rilevati (*).</translation>
    </message>
    <message>
      <source>Found</source>
      <translation>Rilevata</translation>
    </message>
    <message>
      <source>No inspected bridge has both an estimate and a class or a defect level to set beside it.</source>
      <translation>Nessun ponte ispezionato ha sia una stima sia una classe o un livello di difettosità con cui confrontarla.</translation>
    </message>
    <message>
      <source>The estimate is the one that the input layer held, or else the model's, made without the findings. Inspected bridges are seldom a fair sample, and a model trained on them agrees with them too well.</source>
      <translation>La stima è quella contenuta nel layer in ingresso, o altrimenti quella del modello, fatta senza gli esiti. I ponti ispezionati sono di rado un campione rappresentativo, e un modello addestrato su di essi vi si accorda fin troppo.</translation>
    </message>
    <message>
      <source>Bridge by bridge</source>
      <translation>Ponte per ponte</translation>
    </message>
    <message>
      <source>Those found worst against their estimate come first.</source>
      <translation>Vengono prima quelli risultati peggiori rispetto alla stima.</translation>
    </message>
    <message>
      <source>These are the first {shown} of {count}.</source>
      <translation>Questi sono i primi {shown} di {count}.</translation>
    </message>
    <message>
      <source>Tables read</source>
      <translation>Tabelle lette</translation>
    </message>
    <message>
      <source>Columns read</source>
      <translation>Colonne lette</translation>
    </message>
    <message>
      <source>Columns not read</source>
      <translation>Colonne non lette</translation>
    </message>
    <message>
      <source>Made by Bridge Risk. An estimate helps to choose what to inspect first; it does not replace an inspection.</source>
      <translation>Prodotto da Bridge Risk. Una stima aiuta a scegliere che cosa ispezionare per primo; non sostituisce un'ispezione.</translation>
    </message>
    <message>
      <source>Precision</source>
      <translation>Precisione</translation>
    </message>
    <message>
      <source>Recall</source>
      <translation>Richiamo</translation>
    </message>
    <message>
      <source>Macro mean</source>
      <translation>Media macro</translation>
    </message>
    <message>
      <source>Weighted mean</source>
      <translation>Media pesata</translation>
    </message>
    <message>
      <source>Predicted</source>
      <translation>Prevista</translation>
    </message>
    <message>
      <source>The scores hold only for bridges like the labelled ones.</source>
      <translation>I risultati valgono solo per ponti simili a quelli etichettati.</translation>
    </message>
    <message>
      <source>How it was scored</source>
      <translation>Come è stato valutato</translation>
    </message>
    <message>
      <source>Labels that the tables cannot produce: {count} of {total}.</source>
      <translation>Etichette che le tabelle non possono produrre: {count} su {total}.</translation>
    </message>
    <message>
      <source>Scores and baselines</source>
      <translation>Risultati e confronti</translation>
    </message>
    <message>
      <source>High bridges found in {count} inspections</source>
      <translation>Ponti in classe Alta trovati in {count} ispezioni</translation>
    </message>
    <message>
      <source>All on the same bridges, with 95% intervals. Log loss judges the probabilities, and lower is better.</source>
      <translation>Tutti sugli stessi ponti, con intervalli al 95%. La log loss giudica le probabilità, e più è bassa meglio è.</translation>
    </message>
    <message>
      <source>Scores by class, and the confusion matrix</source>
      <translation>Risultati per classe e matrice di confusione</translation>
    </message>
    <message>
      <source>Precision is how often a predicted class is right; recall is how much of a class is found. Orange cells are underestimates.</source>
      <translation>La precisione è quanto spesso una classe prevista è giusta; il richiamo è quanta parte di una classe viene trovata. Le celle arancioni sono sottostime.</translation>
    </message>
    <message>
      <source>Counts are means over the repeats.</source>
      <translation>I conteggi sono medie sulle ripetizioni.</translation>
    </message>
    <message>
      <source>For comparison: {name}</source>
      <translation>Per confronto: {name}</translation>
    </message>
    <message>
      <source>How often risk is underestimated</source>
      <translation>Quanto spesso il rischio è sottostimato</translation>
    </message>
    <message>
      <source>The class is too low</source>
      <translation>La classe è troppo bassa</translation>
    </message>
    <message>
      <source>The class is too low by two or more</source>
      <translation>La classe è troppo bassa di due o più livelli</translation>
    </message>
    <message>
      <source>The cautious class is too low, at a confidence of {confidence}</source>
      <translation>La classe cautelativa è troppo bassa, con una confidenza di {confidence}</translation>
    </message>
    <message>
      <source>What the model relies on</source>
      <translation>Su che cosa si basa il modello</translation>
    </message>
    <message>
      <source>Permutation importance: the drop in weighted F1 when one attribute is shuffled, as its mean and standard deviation over {count} permutations. It shows what the model uses, not what causes risk.</source>
      <translation>Importanza per permutazione: il calo dell'F1 pesato quando si rimescola un attributo, come media e deviazione standard su {count} permutazioni. Mostra che cosa usa il modello, non che cosa causa il rischio.</translation>
    </message>
    <message>
      <source>In {time}, the search tried {tried} of the grid's {total} networks, and scored {full} of them on every fold and at every stopping point. The best are below. Their F1 chose them and so flatters them: quote the test scores above.</source>
      <translation>In {time}, la ricerca ha provato {tried} delle {total} reti della griglia, e ne ha valutate {full} su tutte le parti e a ogni punto di arresto. Le migliori sono qui sotto. Sono state scelte per il loro F1, che quindi è ottimistico: cita i risultati di test riportati sopra.</translation>
    </message>
    <message>
      <source>The data</source>
      <translation>I dati</translation>
    </message>
    <message>
      <source>Labelled</source>
      <translation>Etichettati</translation>
    </message>
    <message>
      <source>Scored</source>
      <translation>Valutati</translation>
    </message>
    <message>
      <source>Not exactly known</source>
      <translation>Non noto con esattezza</translation>
    </message>
    <message>
      <source>Unlabelled</source>
      <translation>Non etichettati</translation>
    </message>
    <message>
      <source>The model</source>
      <translation>Il modello</translation>
    </message>
    <message>
      <source>It reads: {names}.</source>
      <translation>Legge: {names}.</translation>
    </message>
    <message>
      <source>Units in each layer: {sizes}. Networks: {count}.</source>
      <translation>Unità in ogni strato: {sizes}. Reti: {count}.</translation>
    </message>
    <message>
      <source>Appendix: curves</source>
      <translation>Appendice: curve</translation>
    </message>
    <message>
      <source>Calibration</source>
      <translation>Calibrazione</translation>
    </message>
    <message>
      <source>Points on the diagonal mean that the probabilities can be taken at face value. Bars are 95% intervals.</source>
      <translation>I punti sulla diagonale indicano che le probabilità si possono prendere alla lettera. Le barre sono intervalli al 95%.</translation>
    </message>
    <message>
      <source>Training curves</source>
      <translation>Curve di addestramento</translation>
    </message>
    <message>
      <source>Outlook with and without the works</source>
      <translation>Previsione con e senza i lavori</translation>
    </message>
    <message>
      <source>The expected number of bridges in class H, inspected or not. The rates of deterioration come from US bridges, so these counts are uncertain.</source>
      <translation>Il numero atteso di ponti in classe Alta, ispezionati o no. I tassi di degrado provengono da ponti statunitensi, quindi questi numeri sono incerti.</translation>
    </message>
    <message>
      <source>Other budgets</source>
      <translation>Altri budget</translation>
    </message>
    <message>
      <source>Bridges taken out of class H</source>
      <translation>Ponti che escono dalla classe Alta</translation>
    </message>
    <message>
      <source>A larger budget may go to fewer, larger bridges, which count for more.</source>
      <translation>Un budget maggiore può andare a meno ponti, ma più grandi, che contano di più.</translation>
    </message>
    <message>
      <source>The benefit is {benefit}, against {baseline} if the worst bridges went first. It is within {gap} of the best possible under the assumptions below.</source>
      <translation>Il beneficio è {benefit}, contro {baseline} se si partisse dai ponti peggiori. Lo scarto dal migliore possibile, con le ipotesi riportate sotto, è al più {gap}.</translation>
    </message>
    <message>
      <source>Spending by year</source>
      <translation>Spesa per anno</translation>
    </message>
    <message>
      <source>Number of works</source>
      <translation>Numero di interventi</translation>
    </message>
    <message>
      <source>These are the first {shown} of {count}. The workbook lists them all.</source>
      <translation>Questi sono i primi {shown} di {count}. Il foglio di calcolo li elenca tutti.</translation>
    </message>
    <message>
      <source>Seismic risk</source>
      <translation>Rischio sismico</translation>
    </message>
    <message>
      <source>Structural risk</source>
      <translation>Rischio strutturale</translation>
    </message>
    <message>
      <source>Landslide risk</source>
      <translation>Rischio frane</translation>
    </message>
    <message>
      <source>Hydraulic risk</source>
      <translation>Rischio idraulico</translation>
    </message>
    <message>
      <source>Overall class</source>
      <translation>Classe complessiva</translation>
    </message>
    <message>
      <source>Highest of the classes</source>
      <translation>La più alta delle classi</translation>
    </message>
    <message>
      <source>Hazard on firm, flat ground</source>
      <translation>Pericolosità su suolo rigido e pianeggiante</translation>
    </message>
    <message>
      <source>Hazard with the topography</source>
      <translation>Pericolosità con la topografia</translation>
    </message>
    <message>
      <source>Seismic hazard</source>
      <translation>Pericolosità sismica</translation>
    </message>
    <message>
      <source>Band of the longest span</source>
      <translation>Fascia della luce massima</translation>
    </message>
    <message>
      <source>More than one span</source>
      <translation>Più di una campata</translation>
    </message>
    <message>
      <source>Vulnerability of the deck</source>
      <translation>Vulnerabilità dell'impalcato</translation>
    </message>
    <message>
      <source>Other materials count as concrete, mixed decks as steel, and a continuous single span of prestressed concrete as reinforced concrete.</source>
      <translation>Gli altri materiali valgono come calcestruzzo, gli impalcati misti come acciaio, e una campata unica continua in c.a.p. come c.a.</translation>
    </message>
    <message>
      <source>Vulnerability with irregularities</source>
      <translation>Vulnerabilità con le irregolarità</translation>
    </message>
    <message>
      <source>Vulnerability with the seismic design</source>
      <translation>Vulnerabilità con i criteri di progettazione</translation>
    </message>
    <message>
      <source>Defect level for the seismic class</source>
      <translation>Difettosità per la classe sismica</translation>
    </message>
    <message>
      <source>Seismic vulnerability</source>
      <translation>Vulnerabilità sismica</translation>
    </message>
    <message>
      <source>Band of the mean span</source>
      <translation>Fascia della luce media</translation>
    </message>
    <message>
      <source>Band of the traffic</source>
      <translation>Fascia del traffico</translation>
    </message>
    <message>
      <source>Exposure by span and traffic</source>
      <translation>Esposizione per luce e traffico</translation>
    </message>
    <message>
      <source>Exposure with pedestrians</source>
      <translation>Esposizione con i pedoni</translation>
    </message>
    <message>
      <source>Exposure with alternative routes</source>
      <translation>Esposizione con le alternative stradali</translation>
    </message>
    <message>
      <source>Grade of this kind of obstacle</source>
      <translation>Classe di questo tipo di ente scavalcato</translation>
    </message>
    <message>
      <source>The three grades are transcribed. Which obstacle has which grade is not.</source>
      <translation>Le tre classi sono trascritte. L'attribuzione di ogni ente scavalcato a una classe non lo è.</translation>
    </message>
    <message>
      <source>Exposure</source>
      <translation>Esposizione</translation>
    </message>
    <message>
      <source>Seismic exposure</source>
      <translation>Esposizione sismica</translation>
    </message>
    <message>
      <source>Seismic class</source>
      <translation>Classe sismica</translation>
    </message>
    <message>
      <source>Band of the trucks for each lane</source>
      <translation>Fascia dei veicoli commerciali per corsia</translation>
    </message>
    <message>
      <source>Structural hazard</source>
      <translation>Pericolosità strutturale</translation>
    </message>
    <message>
      <source>Period of construction</source>
      <translation>Periodo di costruzione</translation>
    </message>
    <message>
      <source>Period of the last major works</source>
      <translation>Periodo dell'ultimo intervento significativo</translation>
    </message>
    <message>
      <source>Period of construction or of later works</source>
      <translation>Periodo di costruzione o dell'ultimo intervento</translation>
    </message>
    <message>
      <source>Decay for its age</source>
      <translation>Degrado in rapporto all'età</translation>
    </message>
    <message>
      <source>Condition</source>
      <translation>Stato di conservazione</translation>
    </message>
    <message>
      <source>Material in the table of forms</source>
      <translation>Materiale nella tabella delle tipologie</translation>
    </message>
    <message>
      <source>Other materials count as timber, and steel built by 1945 as old metal.</source>
      <translation>Gli altri materiali valgono come legno, e l'acciaio fino al 1945 come metallo d'epoca.</translation>
    </message>
    <message>
      <source>Could have Gerber joints</source>
      <translation>Può avere selle Gerber</translation>
    </message>
    <message>
      <source>Gerber joints that are not recorded are assumed only in beams of several spans that are not continuous.</source>
      <translation>Le selle Gerber non registrate sono ipotizzate solo nelle travate non continue a più campate.</translation>
    </message>
    <message>
      <source>Row in the table of forms</source>
      <translation>Riga della tabella delle tipologie</translation>
    </message>
    <message>
      <source>Masonry takes the masonry arch. A concrete arch is solid if continuous. A bridge with no row of its own takes the beams of its material.</source>
      <translation>La muratura vale come arco in muratura. Un arco in c.a. è massiccio se continuo. Un ponte senza una riga propria vale come travata del suo materiale.</translation>
    </message>
    <message>
      <source>Form by the longest span</source>
      <translation>Classe della tipologia per luce massima</translation>
    </message>
    <message>
      <source>More than three spans</source>
      <translation>Più di tre campate</translation>
    </message>
    <message>
      <source>Form</source>
      <translation>Classe della tipologia</translation>
    </message>
    <message>
      <source>Vulnerability by condition and form</source>
      <translation>Vulnerabilità per stato e tipologia</translation>
    </message>
    <message>
      <source>Structural vulnerability</source>
      <translation>Vulnerabilità strutturale</translation>
    </message>
    <message>
      <source>Structural class</source>
      <translation>Classe strutturale</translation>
    </message>
    <message>
      <source>Recalled from the Guidelines, with no source seen. PS counts whatever K2 is: our cautious choice</source>
      <translation>ricostruita a memoria dalle Linee guida, senza fonte consultata. PS conta per qualsiasi K2: una nostra scelta prudenziale</translation>
    </message>
    <message>
      <source>Until 1945</source>
      <translation>Fino al 1945</translation>
    </message>
    <message>
      <source>1946 to 1979</source>
      <translation>Dal 1946 al 1979</translation>
    </message>
    <message>
      <source>From 1980</source>
      <translation>Dal 1980</translation>
    </message>
    <message>
      <source>Hybrid</source>
      <translation>Misto</translation>
    </message>
    <message>
      <source>RC</source>
      <translation>C.a.</translation>
    </message>
    <message>
      <source>PRC</source>
      <translation>C.a.p.</translation>
    </message>
    <message>
      <source>Old metal</source>
      <translation>Metallo d'epoca</translation>
    </message>
    <message>
      <source>Timber</source>
      <translation>Legno</translation>
    </message>
    <message>
      <source>Supported, mixed or old metal</source>
      <translation>Appoggiata, mista o in metallo d'epoca</translation>
    </message>
    <message>
      <source>Continuous, mixed or old metal</source>
      <translation>Continua, mista o in metallo d'epoca</translation>
    </message>
    <message>
      <source>Gerber, reinforced concrete or mixed</source>
      <translation>Gerber, in c.a. o mista</translation>
    </message>
    <message>
      <source>Masonry arch</source>
      <translation>Arco in muratura</translation>
    </message>
    <message>
      <source>Thin concrete arch</source>
      <translation>Arco sottile in c.a.</translation>
    </message>
    <message>
      <source>Solid concrete arch</source>
      <translation>Arco massiccio in c.a.</translation>
    </message>
    <message>
      <source>Supported, reinforced concrete</source>
      <translation>Appoggiata, in c.a.</translation>
    </message>
    <message>
      <source>Continuous, reinforced concrete</source>
      <translation>Continua, in c.a.</translation>
    </message>
    <message>
      <source>Supported, prestressed concrete</source>
      <translation>Appoggiata, in c.a.p.</translation>
    </message>
    <message>
      <source>Continuous, prestressed concrete</source>
      <translation>Continua, in c.a.p.</translation>
    </message>
    <message>
      <source>Gerber, prestressed concrete</source>
      <translation>Gerber, in c.a.p.</translation>
    </message>
    <message>
      <source>Gerber, old metal</source>
      <translation>Gerber, in metallo d'epoca</translation>
    </message>
    <message>
      <source>Supported, steel</source>
      <translation>Appoggiata, in acciaio</translation>
    </message>
    <message>
      <source>Continuous, steel</source>
      <translation>Continua, in acciaio</translation>
    </message>
    <message>
      <source>Gerber, steel</source>
      <translation>Gerber, in acciaio</translation>
    </message>
  </context>
</TS>
