"""Everyday words by type. The lists are model-written."""

import re


def _any_form(words: str) -> re.Pattern[str]:
    """Singular or plural, in any case. An underscore stands for a space."""
    stems = sorted((word.replace("_", "[ -]?") for word in words.split()), key=len, reverse=True)
    return re.compile(rf"(?<!\w)(?:{'|'.join(map(_with_plural, stems))})(?!\w)", re.IGNORECASE)


def _with_plural(stem: str) -> str:
    if re.search("[^aeo]y$", stem):
        return f"{stem[:-1]}(?:y|ies)"
    return f"{stem}(?:e?s)?" if stem.endswith(("s", "x", "ch", "sh", "o")) else f"{stem}s?"


GROUPS = _any_form("""
    alga algae amphibian angiosperm animal annelid ant aphid arachnid arthropod bacteria bacterium bat bee beetle bird
    bivalve bryophyte butterfly carnivore caterpillar centipede cephalopod cetacean cnidarian conifer copepod coral
    crab crustacean cyanobacteria decomposer detritivore diatom dragonfly earthworm echinoderm epiphyte eukaryote
    fauna fern fish flies flora forb frog fungi fungus gastropod grass grasshopper gymnosperm herb herbivore insect
    invertebrate larva larvae legume liana lichen liverwort livestock lizard macroalgae macroinvertebrate macrophyte
    mammal marsupial microbe microorganism millipede mite mollusc mollusk mosquito moss moth nematode omnivore
    organism parasite parasitoid pathogen phytoplankton plankton plant pollinator polychaete predator primate
    prokaryote protist protozoa raptor reptile rodent sapling seabird seagrass seaweed seedling shark shorebird shrub
    slug snail snake songbird spider sponge termite tick tree turtle ungulate vertebrate wasp waterbird waterfowl weed
    wildlife worm zooplankton
""")

HABITATS = _any_form("""
    agroecosystem bamboo_forest beach bog canopy cave cerrado chaparral cliff cloud_forest coral_reef cropland desert
    dune ecosystem estuary farmland fen floodplain forest fynbos grassland habitat heathland hedgerow hot_spring
    hydrothermal_vent lagoon lake leaf_litter mangrove marsh meadow moorland mudflat oasis ocean orchard paddy pasture
    peatland plantation pond prairie rain_forest rangeland reef rhizosphere river salt_marsh savanna savannah scrub
    scrubland sea_floor shrubland soil steppe stream swamp taiga thicket tide_pool tundra understorey understory
    vineyard wetland woodland
""")

COMMON_NAMES = _any_form("""
    albatross alder alfalfa almond apple aspen avocado baboon badger banana barley basil beaver beech birch bison
    blackbird blueberry bobcat bonobo buffalo bumble_bee cabbage cacao camel canola caribou carp carrot cassava cattle
    cedar cheetah chestnut chicken chickpea chimpanzee clover coconut cod corn cotton cougar cow cowpea coyote crow
    cucumber deer dog dolphin eagle eel elephant elk elm eucalypt falcon finch fir fox garlic geese giraffe goat goose
    gorilla grapevine gull guppy hare hazel hedgehog heron herring honey_bee hornbeam horse humans hyena jaguar
    juniper kangaroo koala larch lentil leopard lettuce lion lynx macaque maize mallard mango maple mice millet moose
    mouse mussel oak oat onion orangutan otter owl oyster panda parrot pea peach peanut pear penguin pig pigeon pine
    poplar potato puma rabbit raccoon radish rapeseed rat raven reindeer rice rye ryegrass sagebrush salmon sardine
    sheep sorghum soybean sparrow spinach spruce squirrel starling stickleback strawberry sugar_beet sugar_cane
    sunflower tiger tilapia tobacco tomato trout tuna vole walnut warbler watermelon whale wheat willow wolf wolves
    woodpecker zebra zebrafish
""")

_SUBSTANCES = """
    aluminium aluminum amino_acid ammonia ammonium antimony argon arsenic barium bicarbonate biochar boron bromine
    cadmium caesium calcium calcium_carbonate carbohydrate carbon carbon_dioxide carbon_monoxide carbonate cellulose
    charcoal chitin chloride chlorine chlorophyll chromium clay cobalt copper ethanol fatty_acid fertiliser fertilizer
    fluoride fructose fungicide glucose glyphosate granite gravel gypsum heavy_metal hemicellulose herbicide humus
    hydrogen hydrogen_sulfide insecticide iodine iron lignin limestone lipid lithium magnesium manganese manure mercury
    methane microplastic molybdenum nectar nickel nitrate nitrite nitrogen nitrous_oxide nutrient organic_carbon
    organic_matter oxygen ozone peat pesticide phenol phosphate phosphorus pollen potassium resin sand sandstone
    seawater sediment selenium silica silicate silicon silt sodium starch strontium sucrose sulfate sulfide sulfur
    sulphate sulphide sulphur tannin titanium uranium urea vanadium zinc
"""
SUBSTANCES = _any_form(_SUBSTANCES)
SUBSTANCE_NAMES = [name.replace("_", " ") for name in _SUBSTANCES.split()]
FORMULAS = re.compile(r"\b(?:CO2|CH4|N2O|NH[34]|NO[23]|PO4|SO[24]|H2[OS]|O[23]|Al|Ca|Cd|Cu|Fe|Hg|Mg|Mn|Na|Ni|Pb|Zn)\b")

# BiodivNER marks these as places. They name none.
NAMELESS_PLACES = _any_form("city country county location region site")
