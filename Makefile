# QGIS=conda or QGIS=installed chooses the QGIS; see scripts/in-qgis.
PYTHON := scripts/in-qgis
ONE_CORE := taskset -c 0

.PHONY: demo test test-unit coverage lint zip bench model docs translations

demo:
	$(PYTHON) scripts/demo.py

test:
	$(PYTHON) -m pytest -q $(ARGS)

test-unit:
	OMP_NUM_THREADS=1 scripts/in-venv unit python -m pytest -q -n auto tests/unit $(ARGS)

# coverage is installed under build/, so that it is not a dependency of the QGIS environments.
coverage: export PYTHONPATH := $(CURDIR)/build/coverage/lib$(if $(PYTHONPATH),:$(PYTHONPATH))
coverage:
	python3 -m pip --python "$$($(PYTHON) -c 'import sys; print(sys.executable)')" \
		install -q --upgrade --only-binary :all: --target build/coverage/lib coverage
	$(PYTHON) -m coverage run -m pytest -q $(ARGS)
	$(PYTHON) -m coverage html
	$(PYTHON) -m coverage report

lint:
	scripts/lint

zip:
	python3 scripts/build_zip.py

bench:
	$(PYTHON) benchmarks/classify_speed.py
	$(ONE_CORE) $(PYTHON) benchmarks/office_speed.py
	$(PYTHON) benchmarks/several_classes.py --seeds 0
	$(PYTHON) benchmarks/yearly_cycle.py
	$(PYTHON) benchmarks/defect_merge.py
	$(PYTHON) benchmarks/deterioration.py
	$(PYTHON) benchmarks/works_programme.py
	$(PYTHON) benchmarks/printing_speed.py
	$(PYTHON) benchmarks/panel_speed.py
	$(ONE_CORE) $(PYTHON) benchmarks/explain_speed.py
	$(PYTHON) benchmarks/site_maps.py
	$(PYTHON) benchmarks/search_speed.py
	$(PYTHON) benchmarks/speed.py $(ARGS)

model:
	$(PYTHON) scripts/build_model.py
	$(PYTHON) scripts/fit_deterioration.py

docs:
	$(PYTHON) scripts/build_docs.py

translations:
	$(PYTHON) scripts/translations.py
	lrelease -qt=5 i18n/bridge_risk_it.ts
